{n: 120, seed: 7, features: {numeric: 2, categorical: 1}, truth: {noise_sd: 0.5, effects: {x1: 1}}}
