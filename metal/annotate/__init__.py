"""Labelling with the model: the project on disk, the work behind it, and the page."""
