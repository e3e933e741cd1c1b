"""Every tokenizer that a page can ask for, by a reference that can travel in a link.

trained:bpe               trained on the corpus with the visitor's settings; also trained:wordpiece:ratio
sentencepiece:unigram     trained on the corpus by the real library; also sentencepiece:bpe
sample:unigram            a file in sample_models/models
hub:openai-community/gpt2 downloaded by name; also OpenAI's encodings, such as hub:o200k_base
upload:tokenizer.json
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from explorer.engine import ExplorerError, Run, Settings, Tokenizer, formats
from explorer.engine.settings import ALGORITHMS, RULES
from explorer.engine.training import train_with
from explorer.featured import FEATURED, SHORT_LABELS
from explorer.samples import DEFAULT_SAMPLE, FOLDER, SAMPLE_OF_MODELS, ready_made
from explorer.ui import cost, files, options, state, work

_MOST_HUB_NAMES = 12
_SAMPLE_MODELS = {
    "bpe": ("bpe.json", "bpe", "BPE"),
    "wordpiece": ("wordpiece.json", "wordpiece", "WordPiece, ratio"),
    "wordpiece-likelihood": ("wordpiece-likelihood.json", "wordpiece", "WordPiece, likelihood"),
    "unigram": ("unigram.json", "unigram", "Unigram, token cost 100"),
    "unigram-likelihood": ("unigram-likelihood.json", "unigram", "Unigram"),
    "sentencepiece-unigram": ("sentencepiece-unigram.model", "unigram", "Unigram by SentencePiece"),
}


class Model(NamedTuple):
    reference: str
    label: str  # plain text, which may hold a file's name
    key: Hashable  # stands for this tokenizer in `work.remember`
    tokenizer: Tokenizer
    run: Run | None = None  # only for a model trained by this engine


class CatalogueEntry(NamedTuple):
    label: str
    algorithm: str


_TRAINED_HERE = {
    **{f"trained:{a}": CatalogueEntry(f"{name}, trained here", a) for a, name in ALGORITHMS.items()},
    **{
        f"trained:wordpiece:{r}": CatalogueEntry(f"WordPiece ({r}), trained here", "wordpiece") for r in RULES
    },
}
_BY_SENTENCEPIECE = {
    f"sentencepiece:{a}": CatalogueEntry(f"{ALGORITHMS[a]}, trained by SentencePiece", a)
    for a in ("bpe", "unigram")
}
_SAMPLES = {
    f"sample:{n}": CatalogueEntry(f"Sample: {label}", a) for n, (_, a, label) in _SAMPLE_MODELS.items()
}


def catalogue() -> dict[str, CatalogueEntry]:
    """All that the visitor can pick, by reference, in the order of the pickers."""
    uploaded = {
        f"upload:{file.name}": CatalogueEntry(file.name, str(algorithm))
        for file in state.visit().files_in(files.MODELS)
        if (algorithm := file.options.get("algorithm")) in list(ALGORITHMS)
    }
    return _TRAINED_HERE | uploaded | _published(tuple(hub_names().items())) | _BY_SENTENCEPIECE | _SAMPLES


@lru_cache(16)
def _published(opened_by_name: tuple[tuple[str, str], ...]) -> dict[str, CatalogueEntry]:
    named = dict(opened_by_name) | dict.fromkeys(formats.OPENAI_MODELS, "bpe") | formats.HUB_MODELS
    algorithms = {f"hub:{name}": algorithm for name, algorithm in named.items()}
    return {
        reference: CatalogueEntry(
            SHORT_LABELS.get(reference, reference.removeprefix("hub:")), algorithms[reference]
        )
        for reference in [*FEATURED, *algorithms]
    }


def hub_names() -> dict[str, str]:
    """The Hub models that the visitor opened by name, with their algorithms."""
    stored: dict[str, Any] = state.get("hub_models", {}, lambda value: isinstance(value, dict))
    valid = [(name[:300], a) for name, a in stored.items() if isinstance(a, str) and a in ALGORITHMS]
    return dict(valid[-_MOST_HUB_NAMES:])


def has_history(name: str) -> bool:
    """Whether the picker for the value `name` is on a tokenizer that this engine trains."""
    return str(state.peek(name) or "trained:").startswith("trained:")


def get(reference: str) -> Model:
    listed = catalogue().get(reference)
    if listed is None:
        raise ExplorerError(f"There is no tokenizer {reference!r} here. Pick one from the list.")
    source, _, name = reference.partition(":")
    if source == "trained":
        settings = options.chosen(listed.algorithm)
        return trained(replace(settings, rule=name.partition(":")[2] or settings.rule))._replace(
            reference=reference
        )
    if source == "sentencepiece":
        return _by_sentencepiece(reference, listed)
    if source == "upload":
        file = next(file for file in state.visit().files_in(files.MODELS) if file.name == name)
        state.use(files.MODELS, file)
        return Model(reference, listed.label, ("upload", file.id), from_file(file))
    return Model(reference, listed.label, reference, from_hub(name) if source == "hub" else sample(name))


def trained(settings: Settings) -> Model:
    """Train on the visitor's corpus, once for the same corpus and settings."""
    corpus = state.corpus()
    settings, is_automatic = settings.resolve(table=corpus.is_table), settings.vocab_size is None
    # A size left automatic is the same run as the size that it comes to.
    automatic = ("automatic size", corpus.fingerprint, replace(settings, vocab_size=None))
    if settings.vocab_size is not None and settings.vocab_size == work.recall(automatic):
        settings = replace(settings, vocab_size=None)
    key = ("run", corpus.fingerprint, settings)
    name = ALGORITHMS[settings.algorithm]
    run = work.run(
        key,
        f"Training {name}",
        lambda progress: train_with(corpus, settings, progress),
        size=cost.of_training(corpus, settings),
        public=is_public(settings),
    )
    if settings.vocab_size is None:
        work.remember(automatic, lambda: run.settings.vocab_size)
    if (
        is_automatic
        and (size := options.automatic_size(settings.algorithm, run.settings.vocab_size or 1))
        != run.settings.vocab_size
    ):
        return trained(replace(settings, vocab_size=size))
    label = f"{name} ({settings.rule})" if settings.algorithm == "wordpiece" else name
    return Model(f"trained:{settings.algorithm}", label, key, run.tokenizer, run)


def is_public(settings: Settings) -> bool:
    """Whether what is trained with these holds nothing that the visitor typed, and so may serve others."""
    return state.on_sample() and not (
        settings.special_tokens or settings.roles or settings.chat_template or settings.pattern
    )


def tokenizer_only(settings: Settings) -> Tokenizer:
    """As `trained`, but a ready-made sample will do, so that a new server draws its first page at once."""
    if (ready := _nearest_ready_made(settings)) is not None:
        # Some samples are version 1 files, which differ only on a text that holds a special token.
        comparable = ready.settings and replace(ready.settings, vocab_size=None, space_after_special=False)
        is_as_chosen = comparable == settings.resolve()
        if is_as_chosen and options.automatic_size(settings.algorithm, ready.vocab_size) == ready.vocab_size:
            return ready
    return trained(settings).tokenizer


def _nearest_ready_made(settings: Settings) -> Tokenizer | None:
    if state.corpus_name() == DEFAULT_SAMPLE == "mixed":
        return ready_made(settings.algorithm)
    by_likelihood = settings.rule == "likelihood" or (
        settings.algorithm == "unigram" and not settings.token_cost
    )
    name = settings.algorithm + "-likelihood" * by_likelihood
    return sample(name) if state.corpus_name() == SAMPLE_OF_MODELS else None


def from_hub(name: str) -> Tokenizer:
    return work.run(
        f"hub:{name}", "Opening the tokenizer", lambda _: formats.open_named(name), size=None, public=True
    )


def open_by_name(typed: str) -> str:
    """Add a Hub model, or one of OpenAI's tokenizers, to the visitor's list. Returns its reference."""
    name = formats.short_name(typed)
    state.put("hub_models", hub_names() | {name: from_hub(name).algorithm})
    return f"hub:{name}"


def _by_sentencepiece(reference: str, listed: CatalogueEntry) -> Model:
    """At the size of our own run, so that the two compare."""
    corpus, ours = state.corpus(), trained(options.chosen(listed.algorithm))
    assert ours.run is not None
    settings, key = ours.run.settings, (reference, ours.key)
    tokenizer = work.run(
        key,
        "Training with SentencePiece",
        lambda progress: formats.train_sentencepiece(corpus, settings, progress),
        size=cost.of_training(corpus, settings, by_sentencepiece=True),
        public=is_public(settings),
    )
    return Model(reference, listed.label, key, tokenizer)


def sample(name: str) -> Tokenizer:
    path = FOLDER / "models" / _SAMPLE_MODELS[name][0]
    return work.remember(f"sample:{name}", lambda: formats.load(path), public=True)


def from_file(file: files.File, if_cancelled: ExplorerError | None = None) -> Tokenizer:
    name, data = file.name, file.content()
    return work.run(
        ("upload", file.id),
        "Opening the file",
        lambda _: formats.open_model(name, data),
        size=None,
        if_cancelled=if_cancelled,
    )
