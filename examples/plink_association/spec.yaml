generator: genotypes
n: 1500
seed: 42
target_n: 400000
features: # the covariates
  numeric: {age: {mean: 55, sd: 8, integer: true}, pc1: {}, pc2: {}}
truth:
  outcome: height
  variants: 60
  block: 10
  effects: {rs15: 0.5, rs45: -0.4}
