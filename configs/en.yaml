# The default bundled model.
extends: [parts/general.yaml, parts/corpora.yaml, parts/wikipedia.yaml]
words:
  encoder: FacebookAI/roberta-base
  layers: [1, 6]
  top_layers: 4
train:
  steps: 1500
