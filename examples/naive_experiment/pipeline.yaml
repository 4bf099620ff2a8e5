name: naive-experiment
inputs: {exposures: exposures.csv, orders: orders.csv}
stages:
  - id: analyze
    cmd: python3 analyze.py {in.exposures} {in.orders} {out}
