# The bundled model for speed: `en` on an encoder of an eighth of the cost.
extends: en
words:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  layers: [1, 3, 6]
