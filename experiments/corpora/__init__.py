"""The converters of `rebuild_corpora.py`. Each `build` fills one corpus's folder."""
