"""Animations, tables and graphs of BPE and WordPiece."""
