stages:
  - id: fit
    cmd: awk -F, -f fit.awk {in} > {out}
