"""Choosing which sentences to label."""
