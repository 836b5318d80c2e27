# `few-nerd` after general corpora: metal train few-nerd-general train.start=HELD_OUT_MODEL
extends: [few-nerd, parts/second-stage.yaml]
episodes:
  ways: [3, 5, 8]
  sentences: []
  queries: 2
  open: 0.3
  missing: 0
dev:
  episodes: 60
  every: 125
train:
  steps: 250
