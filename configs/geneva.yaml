# Events on a frozen encoder, from GENEVA's 82 seen types alone. Any episodic learner can train so.
words:
  encoder: sentence-transformers/all-mpnet-base-v2
  layers: [4, 8, 12]
  case: letters
events: {}
network:
  threshold: 0.35
episodes:  # mostly open, since most sentences of real text hold none of a user's events
  ways: [1, 2, 3, 5, 5, 8, 12, 20]
  sentences: [0, 0, 3, 8, 15, 25, 30]
  queries: 16
  open: 0.8
  missing: 0.05
dev:
  shots: [5]
  episodes: 30
train:
  steps: 750
  learning_rate: 0.001
  head_learning_rate: 0.015
data:
  documents: 0.15
  train:
    path: geneva/train.jsonl
    ontology: geneva/train.ontology.json
    credit: &credit GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
  dev:
    path: geneva/dev.jsonl
    ontology: geneva/dev.ontology.json
    credit: *credit
