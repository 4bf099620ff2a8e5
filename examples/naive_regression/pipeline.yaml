name: naive-regression
stages:
  - id: clean
    cmd: python3 clean.py {in} {out}
    out: clean.csv
  - id: fit
    cmd: python3 fit.py {in} {out}
    out: result.json
