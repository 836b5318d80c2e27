# The default bundled model.
extends: [parts/general.yaml, parts/corpora.yaml]
words:
  encoder: intfloat/e5-base-v2
  layers: [4, 8, 12]
  case: letters
data:
  train+:
    # For text typed without capitals. The encoder ignores case, so its features are the same.
    - path: few-nerd/all-types.txt
      source: {hub: DFKI-SLT/few-nerd, subset: supervised, split: train, tag_column: fine_ner_tags}
      credit: Few-NERD, labelled by Ding et al. 2021; CC BY-SA 4.0.
      max_sentences: 7000
      lowercase: true
      weight: 3
