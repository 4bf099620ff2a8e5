name: truelift-analyze
inputs: {exposures: exposures.csv, orders: orders.csv}
stages:
  - id: analyze
    cmd: python3 run.py {workdir} {out}
    checks: [health.py]
