"""What is particular to events: arguments, and matching mentions to an ontology."""
