"""When neighbouring unknown tokens become one."""

from enum import Enum
from typing import Any

import numpy as np

from explorer.engine.arrays import Array


class Fusing(Enum):
    NEVER = "never"
    WITHIN_WORDS = "within words"  # as `tokenizers` does, since it encodes word by word
    ACROSS_WORDS = "across words"  # as SentencePiece does, since it encodes a text whole

    def absorbs(self, after_unknown: Any, starts_word: Any) -> Any:
        """Whether an unknown token joins the token before it. Takes booleans, or arrays of them."""
        within = np.logical_and(self is Fusing.WITHIN_WORDS, np.logical_not(starts_word))
        return after_unknown & (within | (self is Fusing.ACROSS_WORDS))

    def survivors(self, unknown: Array, starts_word: Array | bool) -> Array:
        """The indices of the tokens that are left, given which of them are unknown."""
        after_unknown = np.append(False, unknown)[:-1]
        return np.flatnonzero(~(unknown & self.absorbs(after_unknown, starts_word)))
