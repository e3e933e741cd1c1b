"""From files to counted words: reading, normalising, splitting and counting."""
