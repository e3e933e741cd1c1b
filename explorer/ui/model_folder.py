"""Telling a tokenizer from the other files of a model's folder, when they are all chosen at once."""

import re
from collections.abc import Collection

from explorer.engine.formats.config import CONFIG_FILES
from explorer.engine.formats.detection import MODEL_FILES, merges_for

# The browser tests names with this too, and sends no such file's data.
WEIGHTS = r"\.(safetensors|bin|onnx|onnx_data|h5|msgpack|ot|gguf|tflite|pt|pth|ckpt)$"
_SETTINGS = re.compile(r"(\w+_)?config(_\w+)?\.json|.+\.index\.json|modules\.json|\.gitattributes")
# Anywhere else, these could be someone's corpus.
_BESIDE_A_MODEL = re.compile(r"\..+|.+\.(md|json|py|ya?ml|png|jpg|pdf)|(LICENSE|NOTICE).*")


def left_out(names: Collection[str]) -> set[str]:
    """Those that belong to a model, and are not needed to open its most complete tokenizer."""
    unused = {name for name in names if re.search(WEIGHTS, name) or _SETTINGS.fullmatch(name)}
    unused -= set(CONFIG_FILES)
    tokenizers = [name for name in MODEL_FILES if name in names]
    if not unused or not tokenizers:
        return unused
    unused |= {*tokenizers, *map(merges_for, tokenizers), *filter(_BESIDE_A_MODEL.fullmatch, names)}
    return unused.intersection(names) - {tokenizers[0], merges_for(tokenizers[0]), *CONFIG_FILES}
