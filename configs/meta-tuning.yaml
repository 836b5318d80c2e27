# `en-small`, whose five steps of tuning are meta-learned. It has never met these corpora, since on
# those that it has, the closed form leaves the steps little to gain.
learner:
  name: meta-tuning
tuning:
  least_steps: 5
  epochs: 0
episodes:
  ways: [4, 6, 9, 12]
  sentences: [20, 30, 50]
  queries: 20
  missing: 0
  nameless: 0
  names_alone: 0
train:
  start: en-small
  steps: 120
  learning_rate: 0.00005
  encoder_learning_rate: 0.00005
  head_learning_rate: 0.006
data:
  train:
    - &geneva
      path: geneva/train.jsonl
      format: roles
      credit: GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
      weight: 2
    - {<<: *geneva, long_spans: true}  # for tasks with overlaps
    - &snips
      path: snips/5-shot/fold1_GetWeather.json.gz
      format: episodes
      credit: SNIPS, labelled by Coucke et al. 2018 (CC0); episodes by Hou et al. 2020 (Apache 2.0).
    - {<<: *snips, path: snips/5-shot/fold2_PlayMusic.json.gz}
    - {<<: *snips, path: snips/5-shot/fold4_RateBook.json.gz}
    - {<<: *snips, path: snips/5-shot/fold5_SearchScreeningEvent.json.gz}
    - {<<: *snips, path: snips/5-shot/fold6_BookRestaurant.json.gz}
