# The bundled model for Chinese and other languages.
extends: [parts/general.yaml, parts/corpora.yaml, parts/wikipedia.yaml, parts/chinese.yaml]
words:
  encoder: google-bert/bert-base-multilingual-cased
  layers: [2, 6]
  top_layers: 4
train:
  steps: 900
