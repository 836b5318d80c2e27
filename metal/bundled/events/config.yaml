seed: 0
data:
  train:
  - path: geneva/train.jsonl
    source: null
    credit: GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
    format: null
    scheme: null
    encoding: null
    text_column: null
    tag_column: null
    split: null
    subset: null
    types: null
    ontology: geneva/train.ontology.json
    max_sentences: null
    weight: 1.0
    lowercase: false
    unlabelled_names: 1.0
  dev:
  - path: geneva/dev.jsonl
    source: null
    credit: GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
    format: null
    scheme: null
    encoding: null
    text_column: null
    tag_column: null
    split: null
    subset: null
    types: null
    ontology: geneva/dev.ontology.json
    max_sentences: null
    weight: 1.0
    lowercase: false
    unlabelled_names: 1.0
  new_types: []
  leave_out: []
  folds: []
  fold: 1
  parents: {}
  names: {}
words:
  kind: pretrained
  encoder: sentence-transformers/all-mpnet-base-v2
  revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
  layers:
  - 4
  - 8
  - 12
  case: letters
  file: null
  fine_tune: false
network:
  characters: cnn
  context: cnn
  decoder: lstm
  without: []
  character_width: 48
  width: 192
  layers: 2
  decoder_width: 48
  metric_width: 128
  focus_width: 0
  dropout: 0.3
  word_dropout: 0.0
  threshold: 0.35
learner:
  name: prototypical
  engine: builtin
  order: 1
  steps: 3
  rate: 0.02
  adapt:
  - decoder
  - head
  warm_up: 0.0
  temperature: 0.32
tuning:
  steps: 600
  pace: 4.0
  rate: 0.0004
  least_mentions: 10
episodes:
  ways:
  - 1
  - 2
  - 3
  - 5
  - 5
  - 8
  - 12
  - 20
  shots:
  - 1
  - 1
  - 2
  - 5
  sentences:
  - 0
  - 0
  - 3
  - 8
  - 15
  - 25
  - 30
  queries: 16
  open: 0.8
  missing: 0.05
  nameless: 0.0
dev:
  ways: 5
  shots:
  - 5
  open: false
  episodes: 30
  every: 250
train:
  steps: 750
  per_step: 1
  epochs: 20
  batch_words: 800
  learning_rate: 0.001
  head_learning_rate: 0.015
  encoder_learning_rate: 3.0e-05
  weight_decay: 0.01
  checkpoint_every: 100
  precision: float32
events:
  network:
    characters: cnn
    context: cnn
    decoder: lstm
    without: []
    character_width: 48
    width: 192
    layers: 4
    decoder_width: 48
    metric_width: 128
    focus_width: 64
    dropout: 0.3
    word_dropout: 0.0
    threshold: 0.3
  argument_steps: 1200
  least_arguments: 40
  matcher_steps: 200
  matcher_width: 48
  structure: true
  type_share: 0.05
  role_share: 1.0
  trust: 0.5
  scepticism: 3.0
  unshown_threshold: 0.5
wandb:
  mode: auto
  project: null
  entity: null
  name: null
