"""What the player plays: data that Python makes once and the browser only draws."""

import base64
import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.arrays import Array

_DEFLATE_FROM_BYTES = 100_000  # inflating makes the browser draw a frame later


class Animation(NamedTuple):
    id: str
    last_step: int
    data: bytes  # JSON, deflated if it is long


def pack(last_step: int, **content: Any) -> Animation:
    data = json.dumps(content, separators=(",", ":"), default=_typed).encode()
    data = zlib.compress(data, 1) if len(data) > _DEFLATE_FROM_BYTES else data
    return Animation(hashlib.sha256(data).hexdigest()[:16], last_step, data)


def _typed(numbers: Array) -> dict[str, str]:
    """The bytes of a JavaScript typed array, which both sides handle faster than digits."""
    largest = np.abs(numbers).max(initial=0) if numbers.dtype.kind == "i" else np.inf
    kind = np.dtype("<i2" if largest < 2**15 else "<i4" if largest < 2**31 else "<f8")
    return {
        "typed": kind.name.capitalize(),
        "bytes": base64.b64encode(numbers.astype(kind).tobytes()).decode(),
    }


def from_frames(frames: Sequence[str]) -> Animation:
    """An animation of ready-made HTML, one frame a step. Users' text in it must already be escaped.

    Under "predict, then reveal", class `answer` is hidden and class `question` is shown until the next key
    press. A frame with no `answer` in it is shown at once. Class `headline` is read out to screen readers.
    `data-along`, from 0 to 1, says what part of the page's graph to bring into sight on a narrow screen.
    """
    return pack(len(frames) - 1, frames=frames)
