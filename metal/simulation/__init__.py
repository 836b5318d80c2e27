"""The labelling loop replayed with gold labels, to compare strategies."""
