# The bundled model of events: `en`, trained further on FrameNet's 966 frames.
# Its settings and its weights are chosen on GENEVA's 10 dev types.
extends: [parts/events.yaml, parts/english-names.yaml]
events:
  argument_steps: 1500
  matcher_steps: 800
  matcher_width: 64
  type_share: 0.5
episodes:
  sentences: [0, 0, 0, 3, 8, 15, 25]
  queries: 18
dev:
  shots: [5]
  episodes: 10
train:
  start: en
  steps: 600
data:
  train:
    - path: framenet/examples.jsonl.gz
      ontology: framenet/ontology.json
      credit: &framenet FrameNet 1.7, labelled by Baker et al. 1998 at ICSI; CC BY 3.0.
      partly_labelled: true
      max_sentences: 13000
      weight: 6
    - path: framenet/running-text.jsonl.gz
      ontology: framenet/ontology.json
      credit: *framenet
      weight: 2
    - path: geneva/train.jsonl
      ontology: geneva/train.ontology.json
      credit: &geneva GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
      weight: 2
    # So that it does not forget entities, which an ontology may hold too.
    - path: few-nerd/all-types.txt
      source: {hub: DFKI-SLT/few-nerd, subset: supervised, split: train, tag_column: fine_ner_tags}
      credit: Few-NERD, labelled by Ding et al. 2021; CC BY-SA 4.0.
      entities: true
      max_sentences: 4000
      weight: 1.5
    - path: bionlp13cg/train.tsv
      credit: BioNLP13CG, labelled by Pyysalo et al. 2013, as in Crichton et al. 2017; CC BY-SA 3.0.
      entities: true
      weight: 0.4
  dev:
    path: geneva/dev.jsonl
    ontology: geneva/dev.ontology.json
    credit: *geneva
