"""Looking inside any tokenizer: a text at each stage, what a round trip loses, and the vocabulary."""
