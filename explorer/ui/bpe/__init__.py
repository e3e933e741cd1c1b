"""The views of the BPE page."""
