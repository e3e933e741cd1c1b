"""What the Inspect page shows: a text at each stage, the reason for a token, and the vocabulary."""
