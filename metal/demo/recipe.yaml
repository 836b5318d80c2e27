# The model of `metal demo`: small enough to meta-train in half a minute.
data:
  train:
    - path: seen.jsonl
      credit: Written for MetaL's demo, and model-labelled.
  new_types: [drug, dose, symptom]
network: {width: 96, metric_width: 48}
episodes: {ways: [2, 3, 4], shots: [1, 2, 3], open: 1, missing: 0.2}
train: {steps: 400}
