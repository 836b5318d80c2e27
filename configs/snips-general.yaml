# `snips` after general corpora: metal train snips-general train.start=HELD_OUT_MODEL data.fold=N
extends: [snips, parts/second-stage.yaml]
dev:
  episodes: 10
  every: 80
train:
  steps: 80
