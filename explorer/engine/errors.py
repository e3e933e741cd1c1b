"""The errors that the engine raises on purpose."""


class ExplorerError(ValueError):
    """Something the user can put right. The message gives the cause and the remedy."""
