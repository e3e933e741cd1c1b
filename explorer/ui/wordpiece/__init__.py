"""The views of the WordPiece page."""
