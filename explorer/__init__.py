"""Tokenizer Explorer: see how subword tokenizers work."""
