generator: tabular_regression
n: 400
seed: 42
target_n: 200000
features: {numeric: 4, categorical: 1}
truth:
  intercept: 1.0
  noise_sd: 1.0
  effects: {x1: 0.8, x2: -0.5}
