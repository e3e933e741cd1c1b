"""Animations, tables and graphs of Unigram: the lattice, training and sampling."""
