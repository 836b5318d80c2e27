# Two Chinese corpora.
extends: chinese-names.yaml
data:
  train+:
    - path: weibo/train.conll
      credit: Weibo NER, labelled by Peng and Dredze 2015; CC BY-SA 3.0.
      weight: 12
    - path: fewfc/seen-train.jsonl
      format: roles
      credit: FewFC, labelled by Zhou et al. 2021; CC BY-SA 4.0.
      max_sentences: 3000
      weight: 9
