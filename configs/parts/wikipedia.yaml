# Names of fine types, in text like Wikipedia's.
data:
  train+:
    - &few-nerd
      path: few-nerd/all-types.txt
      source: {hub: DFKI-SLT/few-nerd, subset: supervised, split: train, tag_column: fine_ner_tags}
      credit: Few-NERD, labelled by Ding et al. 2021; CC BY-SA 4.0.
      max_sentences: 16000
      weight: 22
    # For text typed without capitals.
    - {<<: *few-nerd, max_sentences: 5000, lowercase: true, weight: 3}
    - {<<: *few-nerd, max_sentences: 2500, long_spans: true, weight: 3}
    - path: multiconer2/train.jsonl.gz
      credit: MultiCoNER 2, labelled by Fetahu et al. 2023; CC BY 4.0.
      max_sentences: 12000
      weight: 6
