# Few-NERD INTER on a static table of word vectors: the shape of Shen et al. 2018, with no encoder.
extends: few-nerd
words:
  kind: static
