"""The views of the Unigram page."""
