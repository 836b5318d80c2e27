# The baseline with no episodes: train on the seen types, then fine-tune on each support set.
extends: few-nerd
learner:
  name: fine-tune
tuning:
  steps: 600
  pace: 6
  rate: 0.001
train:
  epochs: 2
