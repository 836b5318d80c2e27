# A start for `few-nerd` and `snips`: general corpora, less those whose types mirror the test types.
extends: [parts/general.yaml, parts/corpora.yaml]
words:
  encoder: intfloat/e5-base-v2
  layers: [1, 6]
  top_layers: 4
  case: ignored
train:
  steps: 900
data:
  leave_out: [sgd, slurp]
  train+:
    - path: few-nerd/inter/train.txt
      source: {hub: DFKI-SLT/few-nerd, subset: inter, split: train, tag_column: fine_ner_tags}
      credit: Few-NERD, labelled by Ding et al. 2021; CC BY-SA 4.0.
      max_sentences: 12000
      unlabelled_names: 0.2  # names of dev and test types are O in this file
      weight: 40
