# The bundled model of Chinese events: `multi`, trained further on FewFC's five seen types.
# Its encoder reads both languages, so GENEVA's 82 English types teach it what five cannot.
extends: [parts/events.yaml, parts/chinese-names.yaml]
events:
  argument_steps: 600
  matcher_steps: 100
episodes:
  sentences: [0, 0, 0, 3, 8, 12]
  queries: 10
train:
  start: multi
  steps: 200
data:
  train:
    - path: fewfc/seen-train.jsonl
      ontology: parts/fewfc-ontology.yaml
      credit: FewFC, labelled by Zhou et al. 2021; CC BY-SA 4.0.
      max_sentences: 1200
      weight: 3
    - path: geneva/train.jsonl
      ontology: geneva/train.ontology.json
      credit: GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
      weight: 4
    - path: weibo/train.conll
      credit: Weibo NER, labelled by Peng and Dredze 2015; CC BY-SA 3.0.
      entities: true
      max_sentences: 500
