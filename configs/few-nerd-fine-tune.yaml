# The baseline with no episodes: train on the seen types, then fine-tune on each support set.
extends: few-nerd
learner:
  name: fine-tune
tuning:
  steps: 600
  least_steps: 14
  pace: 0.5
train:
  epochs: 2
