model: {_target_: toy.Mean}
output: out
replications: 250
paths_per_task: 125
grid:
  mean: [1, 2]
  sample_size: [10, 20]
