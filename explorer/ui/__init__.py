"""The shell, the session, shared controls and the player."""
