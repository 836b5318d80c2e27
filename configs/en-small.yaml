# The bundled model for speed: `en` on an encoder of a seventh of the cost.
extends: en
words:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  layers: [0, 2]
  top_layers: 4
  case: letters
train:
  steps: 2750
  encoder_learning_rate: 0.001
