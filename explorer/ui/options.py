"""Training settings in the sidebar. Those that all algorithms share have one value for all."""

from typing import Any

from explorer.engine import Settings
from explorer.engine.limits import LIMITS
from explorer.engine.settings import (
    ALGORITHMS,
    COVERAGES,
    LONGEST_MERGED_PIECE,
    LONGEST_UNIGRAM_PIECE,
    MOST_EM_PASSES,
    PRUNE_SHARES,
    RULES,
    TOKEN_COSTS,
    UNIGRAM_PIECE,
)
from explorer.engine.text.presets import PRESETS, presets_for
from explorer.ui import controls, show, state

PRESET_LABELS = {
    "textbook": "textbook: split at spaces",
    "sentencepiece": "sentencepiece: ▁ for spaces",
    "bert": "bert: punctuation apart",
    "gpt2": "gpt2: bytes",
    "gpt4o": "gpt4o: bytes",
}
_NORMALIZATIONS = {"none": "None", "NFC": "NFC", "NFKC": "NFKC"}
_FLAGS = {"lowercase": "Lower case", "strip_accents": "Strip accents", "split_digits": "Split digits"}
_LONGEST_SPECIALS = 2_000

# Each number's label, range, default and help. None is the engine's own default.
_NUMBERS: dict[str, tuple[str, Any, Any, Any, str]] = {
    "vocab_size": (
        "Vocabulary size",
        1,
        LIMITS.vocab_size,
        None,
        "Every id, byte and special tokens included.",
    ),
    "coverage": (
        "Character coverage",
        *COVERAGES,
        Settings.coverage,
        "Below 1, the rarest characters get no token.",
    ),
    "min_pair_count": ("Minimum pair count", 1, 10**9, 1, "Rarer pairs are never merged."),
    "merged_piece_length": ("Longest piece", 1, LONGEST_MERGED_PIECE, None, "In base symbols."),
    "unigram.max_piece_length": ("Longest piece", 1, LONGEST_UNIGRAM_PIECE, UNIGRAM_PIECE, "In characters."),
    "unigram.seed_size": ("Seed size", 1, LIMITS.vocab_size, None, "The pieces that training starts from."),
    "unigram.prune_share": (
        "Share pruned each round",
        *PRUNE_SHARES,
        Settings.prune_share,
        "Smaller is slower and more careful.",
    ),
    "unigram.em_passes": (
        "EM passes each round",
        1,
        MOST_EM_PASSES,
        Settings.em_passes,
        "Each pass refits the probabilities.",
    ),
    "unigram.token_cost": (
        "Token cost",
        float(TOKEN_COSTS[0]),
        float(TOKEN_COSTS[1]),
        None,
        "Nats added to a piece's loss for each token that it saves. 0 prunes by likelihood alone.",
    ),
}
_UNIGRAM = [name for name in _NUMBERS if name.startswith("unigram.")]


def chosen(algorithm: str) -> Settings:
    """The visitor's settings for an algorithm. An option that its preset has no use for is left out."""
    preset = _preset(algorithm)
    normalization = state.choice("normalization", _NORMALIZATIONS, "none")
    options: dict[str, Any] = {name: state.flag(name) for name in _FLAGS}
    if not PRESETS[preset].byte_level:
        options["coverage"] = _number("coverage")
        if algorithm != "wordpiece":
            options["byte_fallback"] = state.flag("byte_fallback", PRESETS[preset].byte_fallback)
    if algorithm == "unigram":
        options |= {name.removeprefix("unigram."): _number(name) for name in _UNIGRAM}
    else:
        options |= {
            "min_pair_count": _number("min_pair_count"),
            "max_piece_length": _number("merged_piece_length"),
        }
    return Settings(
        algorithm,
        _number("vocab_size"),
        preset,
        state.choice("wordpiece.rule", RULES, "ratio") if algorithm == "wordpiece" else None,
        None if normalization == "none" else normalization,
        special_tokens=tuple(state.text("special_tokens", "", _LONGEST_SPECIALS).split()),
        **options,
    )


def size_control() -> None:
    _number_control("vocab_size")


def panel(algorithm: str) -> None:
    """Call inside the sidebar."""
    presets = {name: PRESET_LABELS[name] for name in presets_for(algorithm)}
    preset = controls.select(
        f"{algorithm}.preset", f"{ALGORITHMS[algorithm]} preset", presets, _preset(algorithm)
    )
    more = show.folded("More training options", "more-options")
    if not more:
        return
    with more:
        for name in _UNIGRAM if algorithm == "unigram" else ["min_pair_count", "merged_piece_length"]:
            _number_control(name)
        controls.switch("normalization", "Unicode normalisation", _NORMALIZATIONS)
        for name, label in _FLAGS.items():
            controls.toggle(name, label)
        if not PRESETS[preset].byte_level:
            if algorithm != "wordpiece":
                controls.toggle("byte_fallback", "Byte fallback", PRESETS[preset].byte_fallback)
            _number_control("coverage", step=0.0005, format="%.4f")
        controls.text(
            "special_tokens", "Special tokens", "", _LONGEST_SPECIALS, live=False, placeholder="<s> </s>"
        )


def _preset(algorithm: str) -> str:
    default = Settings(algorithm).resolve(table=state.corpus().is_table).preset
    return state.choice(f"{algorithm}.preset", presets_for(algorithm), str(default))


def _number(name: str) -> Any:
    return state.number(name, *_NUMBERS[name][1:4])


def _number_control(name: str, **extra: Any) -> None:
    label, low, high, default, help = _NUMBERS[name]
    controls.number(name, label, low, high, default, help=help, placeholder="Automatic", **extra)
