# How the bundled models train: on tasks as varied as their users'.
network:
  threshold: 0.3
  names_threshold: 0.1
  character_width: 96
  dropout: 0.15
tuning:
  least_steps: 6
  pace: 0
  epochs: 3
  rate: 0.0006
  encoder_rate: 0.0006
episodes:
  ways: [1, 2, 3, 4, 6, 9, 12, 16, 20]
  sentences: [2, 5, 8, 12, 20, 30]
  queries: 14
  open: 0.7
  missing: 0.05
  nameless: 0.1
  names_alone: 0.7
data:
  documents: 0.2
train:
  learning_rate: 0.0007
  head_learning_rate: 0.008
  encoder_learning_rate: 0.0005
  precision: bfloat16
  checkpoint_every: 250
