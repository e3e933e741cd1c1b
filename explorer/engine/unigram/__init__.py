"""Unigram: seeds, EM and pruning, all on one lattice of the ways to split a word."""
