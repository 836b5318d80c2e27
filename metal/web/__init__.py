"""What the labelling page and the tagging server share: who is let in, and how they run."""
