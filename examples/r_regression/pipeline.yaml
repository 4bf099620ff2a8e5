name: r-regression
stages:
  - id: clean
    cmd: Rscript clean.R {in} {out}
    out: clean.csv
  - id: fit
    cmd: Rscript fit.R {in} {out}
    out: result.json
