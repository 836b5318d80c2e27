# Few-NERD INTER with first-order MAML. It shares its cached features with few-nerd.yaml.
extends: few-nerd
learner:
  name: maml
  adapt: [decoder, head]
  steps: 3
  warm_up: 0.4
