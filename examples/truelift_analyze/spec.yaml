generator: experiment_logs
n: 8000
seed: 42
sizes: [1, 3]
