"""Measures for choosing between tokenizers. docs/compare.md defines each of them."""
