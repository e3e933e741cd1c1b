"""The Export view. A file is offered only once its own library has given our ids with it."""

from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from explorer.engine import Corpus, ExplorerError, Settings, Tokenizer, formats
from explorer.engine.formats.pretrained import Library
from explorer.engine.formats.sentencepiece_training import trainer_options, unmatched_settings
from explorer.engine.formats.tokenizers_library import TokenizersLibrary
from explorer.engine.formats.verification import Verification, compare
from explorer.engine.training import Progress
from explorer.engine.writers.saving import FOLDER_FORMAT
from explorer.engine.writers.transformers_folder import pad_token, zipped
from explorer.samples import FOLDER, SAMPLES
from explorer.ui import files, model_panel, saving, show, state, work
from explorer.ui.cost import Cost
from explorer.ui.models import Model
from explorer.views.escaping import to_csv
from explorer.views.inspect.vocabulary import has_merges, merge_columns, vocabulary_columns

_CHECKED_BYTES = 100_000
_STRETCHES = 10


class Checked(NamedTuple):
    label: str
    snippet: str
    summary: str  # plain text
    files: dict[str, bytes]  # the very bytes that were checked; none if the check failed


def view() -> None:
    offer(model_panel.pick("inspect.model"))


def offer(model: Model, temperature: float = 1.0) -> None:
    """`temperature` is that by which the corpus's files were reweighted for training."""
    tokenizer, corpus = model.tokenizer, state.corpus()
    text = work.remember(
        ("text to check", corpus.fingerprint), lambda: sample_text(corpus), needs=corpus.size
    )
    # A Unigram tokenizer.json is offered only as it came, so there is nothing to build or to load.
    is_as_opened = isinstance(tokenizer.library, TokenizersLibrary) and tokenizer.algorithm == "unigram"
    size = _CHECKED_BYTES + (0 if is_as_opened else 30 * tokenizer.vocab_size)
    # The libraries cannot be stopped while they run a visitor's pattern.
    pattern = getattr(tokenizer.library or tokenizer.settings, "pattern", None)
    checks = work.run(
        ("exports", model.key, corpus.fingerprint),
        "Checking each file in its library",
        lambda progress: check_exports(tokenizer, text, progress),
        size=Cost(size, needs_worker=pattern not in (None, *formats.PATTERNS.values())),
    )
    cards = st.container(key="exports")  # side by side at a projector
    for number, checked in enumerate(checks):
        with cards.container(border=True, key=f"export-{number}"):
            _card(checked, tokenizer)
    whole = "all of" if corpus.size <= _CHECKED_BYTES else "stretches from all through"
    show.note(f"The text compared was {whole} {state.corpus_label()}.")

    st.header("Tables", anchor=False)
    with st.container(horizontal=True):
        every = range(tokenizer.vocab_size)
        saving.button(
            "Vocabulary as CSV", lambda: to_csv(vocabulary_columns(tokenizer, every)), "vocabulary.csv"
        )
        if has_merges(tokenizer, model.run):
            saving.button("Merges as CSV", lambda: to_csv(merge_columns(tokenizer, model.run)), "merges.csv")
    if model.run:
        st.header("Train it again", anchor=False)
        _with_our_command(model.run.settings, corpus, temperature)
        _with_sentencepiece(model.run.settings, corpus, temperature)


def sample_text(corpus: Corpus) -> str:
    """A small corpus whole, or stretches spread evenly through a large one."""
    texts = [d.data if d.counts is None else "\n".join(d.counts).encode() for d in corpus.documents]
    data = texts[0] if len(texts) == 1 else b"\n".join(texts)
    if corpus.size > _CHECKED_BYTES:
        length = _CHECKED_BYTES // _STRETCHES
        starts = ((len(data) - length) * part // (_STRETCHES - 1) for part in range(_STRETCHES))
        data = b"\n".join(data[start : start + length] for start in starts)
    return data.decode(errors="ignore")  # a cut may fall inside a character


def check_exports(tokenizer: Tokenizer, text: str, progress: Progress) -> list[Checked]:
    """The folder for transformers comes first, since most people want that."""
    available = sorted(formats.exports(tokenizer), key=lambda format: format.name != FOLDER_FORMAT)
    checks: list[Checked] = []
    verified: dict[bytes, tuple[Library, Verification]] = {}  # the folder holds the same tokenizer.json
    for format in available:
        progress(len(checks) / len(available))
        try:
            files = format.build()
            if (main := files[format.file_names[0]]) not in verified:
                library = format.load_in_library(files)
                verified[main] = library, compare(tokenizer, library, text)
            library, result = verified[main]
            snippet = format.snippet_for(library)
            if format.name == FOLDER_FORMAT:
                files = {"tokenizer.zip": zipped(files)}
            checks.append(Checked(format.label, snippet, result.summary, files if result.ok else {}))
        except ExplorerError as problem:
            checks.append(Checked(format.label, "", str(problem), {}))
    return checks


def _card(checked: Checked, tokenizer: Tokenizer) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(checked.label, anchor=False)
        for name, data in checked.files.items():
            saving.file_button(name, data)
    if not checked.files:
        show.error(f"Not offered. {checked.summary}")
        return
    show.notice(f"✓ {checked.summary}")
    st.code(checked.snippet, "python", wrap_lines=True)
    if "tokenizer.zip" in checked.files:
        show.note(f"Unpack the zip into a folder called tokenizer. {_about_padding(tokenizer)}")


def _about_padding(tokenizer: Tokenizer) -> str:
    token = pad_token(tokenizer.roles)
    if token is None:
        return "It has no token to pad a batch with. To get one, train with the special token <pad>."
    return "" if "pad" in tokenizer.roles else f"It has no pad token of its own, so {token} stands in."


def _with_our_command(settings: Settings, corpus: Corpus, temperature: float) -> None:
    names = [document.name for document in corpus.documents]
    reading: dict[str, Any] = {"temperature": None if temperature == 1 else f"{temperature:g}"}
    if sample := SAMPLES.get(state.corpus_name()):
        names = [path.relative_to(FOLDER.parent).as_posix() for path in sorted(FOLDER.glob(sample.files))]
        show.note("From a checkout of this project, this command makes the same tokenizer:")
    else:
        if state.corpus_name() == files.UPLOADED:  # an archive or a translation is several documents
            names = [file.name for file in state.visit().files_in(files.UPLOADED).usable()]
        # The command has one value of each option for all its files.
        for option in "encoding", "kind":
            values = {getattr(document, option) for document in corpus.documents}
            reading[option] = values.pop() if len(values) == 1 else None
        fields = {document.reading.fields for document in corpus.documents} - {()}
        reading["column"] = list(dict.fromkeys(field for each in sorted(fields) for field in each))
        reading["lines"] = all(document.reading.by_lines for document in corpus.documents) or None
        show.note(
            "In the folder that holds your corpus as files of these names, this makes the same tokenizer:"
        )
    st.code(formats.reproduce_command(settings, names, **reading), "bash", wrap_lines=True)


def _with_sentencepiece(settings: Settings, corpus: Corpus, temperature: float) -> None:
    options = trainer_options(settings)
    if options is None:
        show.note("SentencePiece trains neither WordPiece nor byte-level BPE, so it has no command for this.")
        return
    unmatched = [*unmatched_settings(settings), *["temperature"] * (temperature != 1)]
    show.note(
        "SentencePiece's own program also takes a corpus too large for this app. It has the nearest settings"
        + (f", though nothing for {', '.join(unmatched)}:" if unmatched else ":")
    )
    st.code(formats.sentencepiece_command(settings, corpus), "bash", wrap_lines=True)
    saving.button(
        "corpus.txt",
        lambda: work.within_budget(partial(formats.sentencepiece_input, corpus), 8 * corpus.size),
        "corpus.txt",
    )
    show.note(
        f"The program skips any line that is over {options['max_sentence_length']:,} bytes or holds ▅, which "
        "it reserves, and a higher limit can crash it. So this corpus.txt has all your text, with long lines "
        "cut and a line break for each ▅. Prepare a larger file in the same way."
    )
