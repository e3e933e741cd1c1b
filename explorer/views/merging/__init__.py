"""Films, tables and graphs of BPE and WordPiece."""
