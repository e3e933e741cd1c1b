"""BPE and WordPiece: one trainer with three rules, and the two ways to encode."""
