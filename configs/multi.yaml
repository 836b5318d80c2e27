# The bundled model for Chinese and other languages.
extends: [parts/general.yaml, parts/chinese.yaml]
words:
  encoder: google-bert/bert-base-multilingual-cased
  layers: [4, 7, 10]
train:
  steps: 1400
data:
  train+:
    # For text typed without capitals.
    - path: few-nerd/all-types.txt
      source: {hub: DFKI-SLT/few-nerd, subset: supervised, split: train, tag_column: fine_ner_tags}
      credit: Few-NERD, labelled by Ding et al. 2021; CC BY-SA 4.0.
      max_sentences: 1000
      lowercase: true
      weight: 1.5
