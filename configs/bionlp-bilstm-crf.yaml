# The same with the BiLSTM-CRF of Lample et al. 2016, at equal width.
extends: bionlp
network:
  characters: lstm
  context: lstm
  decoder: crf
