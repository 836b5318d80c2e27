# For a benchmark's own episodes, after `held-out`, which is given as train.start.
episodes:
  nameless: 0
  names_alone: 0
train:
  learning_rate: 0.0003
  encoder_learning_rate: 0.0002
  head_learning_rate: 0.006
