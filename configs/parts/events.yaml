# How a general model is trained further on events.
network:
  threshold: 0.3
  names_threshold: null
events:
  network: {character_width: 96, layers: 2, dropout: 0.1, names_threshold: 0.2}
  # On the dev types, the matcher helps with types, and by the trigger alone.
  structure: false
  matches_roles: false
  trust: 0.3
  tagger_weight: 0.5
  # The best F1 there with a false alarm in at most a tenth of the sentences with no event.
  scepticism: 0
  unshown_threshold: 0.6
episodes:  # open, since most sentences of real text hold none of a user's events
  ways: [1, 2, 3, 5, 5, 8, 12, 20]
  open: 1
  nameless: 0.05
train:
  learning_rate: 0.0005
  head_learning_rate: 0.004
  encoder_learning_rate: 0.0005
data:
  documents: 0.05
