# The default bundled model.
extends: [parts/general.yaml, parts/corpora.yaml, parts/wikipedia.yaml]
words:
  encoder: intfloat/e5-base-v2
  layers: [1, 6]
  top_layers: 4
  case: letters
train:
  steps: 2200
