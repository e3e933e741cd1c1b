"""Telling a tokenizer from the other files of a model's folder, when they are all chosen at once."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from explorer.engine.formats.config import CONFIG_FILES
from explorer.engine.formats.detection import MODEL_FILES, merges_for

# The browser tests names with this too, and sends no such file's data.
# The last three endings need a model's usual name too, since europarl.pt is Portuguese text.
WEIGHTS = (
    r"\.(safetensors|onnx|onnx_data|h5|msgpack|gguf|tflite|pth|ckpt)$"
    r"|^((\w+_)?model|weights|checkpoint|training_args|optimizer|scheduler)[\w.-]*\.(bin|ot|pt)$"
)
_SETTINGS = re.compile(r"(\w+_)?config(_\w+)?\.json|.+\.index\.json|(modules|id_map)\.json|\.gitattributes")
# Anywhere else, these could be someone's corpus.
_BESIDE_A_MODEL = re.compile(r"\..+|.+\.(md|json|py|ya?ml|png|jpg|pdf)|(LICENSE|NOTICE).*")
_MODEL_TYPE = re.compile(r"[\w-]{1,40}")
_LARGEST_CONFIG = 100_000


def left_out(names: Collection[str]) -> set[str]:
    """Those that belong to a model, and are not needed to open its most complete tokenizer."""
    unused = {name for name in names if re.search(WEIGHTS, name) or _SETTINGS.fullmatch(name)}
    unused -= set(CONFIG_FILES)
    if "tokenizer_config.json" in names and "README.md" in names:
        unused.add("README.md")
    tokenizers = [name for name in MODEL_FILES if name in names]
    if not unused or not tokenizers:
        return unused
    unused |= {*tokenizers, *map(merges_for, tokenizers), *filter(_BESIDE_A_MODEL.fullmatch, names)}
    return unused.intersection(names) - {tokenizers[0], merges_for(tokenizers[0]), *CONFIG_FILES}


def tokenizer_name(config: bytes) -> str:
    """Every model's is called tokenizer.json, so the type of model in its config.json tells them apart."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if len(config) <= _LARGEST_CONFIG and _MODEL_TYPE.fullmatch(kind := json.loads(config)["model_type"]):
            return f"{kind}-tokenizer.json"
    return "tokenizer.json"
