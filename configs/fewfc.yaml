# Chinese financial events: trains on FewFC's five seen types, with the settings of `geneva`.
extends: geneva
words:
  encoder: google-bert/bert-base-multilingual-cased
  layers: [4, 7, 10]
  case: kept
events:
  argument_steps: 600
episodes:
  ways: [1, 2, 3, 5]
  sentences: [0, 3, 8, 15]
  queries: 8
train:
  steps: 250
data:
  train:
    path: fewfc/seen-train.jsonl
    ontology: null
    credit: FewFC, labelled by Zhou et al. 2021; CC BY-SA 4.0.
    max_sentences: 700
  dev: []
