"""Meta-training: corpora, episodes, the loop and its checkpoints."""
