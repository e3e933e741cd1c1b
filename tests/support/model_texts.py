"""Texts on which to compare a tokenizer with a library."""

import random
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "sample_models"
PROSE, CODE = ((SAMPLES / "texts" / name).read_text("utf-8") for name in ("prose.txt", "code.txt"))
LANGUAGES = [path.read_text("utf-8") for path in sorted((SAMPLES / "texts/languages").glob("*.txt"))]

# Every format can express any text made of these.
AWKWARD = [
    *["a", "the", "The", "unbelievable", "DON'T", "'s", "...", "<", "/w>", "</w>", "#", "12", "3456", "٣"],
    *[" ", " ", "  ", "\n", "\n\n", "\r\n", "\t", "\x00", "\x04", "\x1c", "\x85", "\xa0", "\u2028", "\u3000"],
    *["é", "e\u0301", "İ", "ΟΔΟΣ", "ß", "ﬁ", "²", "Ａ", "Ġ", "中文", "ー", "한국어", "שלום", "नमस्ते ", "ไทย"],
    *["🦜", "👩\u200d🔬", "\ufffd", "\ufeff", "\U00040000", "\ue000"],
]
RESERVED = ["▁", "##", "<unk>", "[UNK]", "[CLS]", "<s>", "</s>", "<pad>", "<0x41>", "<|endoftext|>", "<mask>"]


def mixtures(parts, count):
    """Seeded strings of up to seven parts, after the empty string and each part alone."""
    generator = random.Random(0)
    mixed = ("".join(generator.choices(parts, k=generator.randint(2, 7))) for _ in range(count))
    return ["", *parts, *mixed]
