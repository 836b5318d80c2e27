"""A tagger at work in other programs: behind HTTP, and in a spaCy pipeline."""
