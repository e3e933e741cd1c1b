"""The tokens of a vocabulary that a model may seldom or never have met, and what the rest are made of."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.formats.pretrained import PretrainedBPE
from explorer.engine.marks import NO_TOKEN
from explorer.engine.metrics.cost import encode_words
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.patterns import SCRIPTS
from explorer.engine.text.units import Notation, gaps
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress

DIGITS, SIGNS, PARTIAL, OTHER = "Digits", "Signs and spaces", "Partial characters", "Other letters"
_SCRIPT = regex.compile(
    "|".join(rf"(?P<{s}>\p{{{s}}})" for s in f"Latin Han Hiragana Katakana {SCRIPTS}".split())
)
_LETTER = regex.compile(r"[\p{L}\p{Mc}\p{Mn}--\p{Inherited}]", regex.V1)
_DIGIT = regex.compile(r"\p{N}")
_AT_ONCE = 20_000  # tokens, between two reports of progress
_PASSAGE = regex.compile(r"(?s).{1,200000}(?:(?<=\S)(?= \S)|\Z)|.{1,200000}")  # ends between two words


class Oddities(NamedTuple):
    """Each field holds ids of pieces, so no special token, and no token of byte fallback."""

    unreachable: Array  # their own spelling encodes to other tokens
    partial: Array  # several bytes that start or end inside a character
    learned: Array  # the ordinary ones: more than one base symbol, and reachable
    scripts: dict[str, Array]


def find_oddities(tokenizer: Tokenizer, progress: Progress = lambda _: None) -> Oddities:
    vocabulary = tokenizer.vocabulary
    ids = pieces_of(tokenizer)
    units = vocabulary.notation.lay_out_pieces([vocabulary.pieces[id] for id in ids.tolist()])
    joined = ids[np.diff(gaps(units)) > 2]
    texts = _texts_of(tokenizer, joined if vocabulary.notation is Notation.BYTES else ids)
    scripts, lost = _by_script(texts), _unreachable(tokenizer, texts, progress)
    return Oddities(lost, scripts.get(PARTIAL, ids[:0]), np.setdiff1d(joined, lost), scripts)


def pieces_of(tokenizer: Tokenizer) -> Array:
    """A file can leave an id without a token."""
    vocabulary = tokenizer.vocabulary
    return np.array(
        [id for id, p in enumerate(vocabulary.pieces) if p and vocabulary.kind(id) == "piece"], int
    )


def _texts_of(tokenizer: Tokenizer, ids: Array) -> dict[int, str | None]:
    """By id, the text that each token stands for, or None where it starts or ends inside a character."""
    texts: dict[int, str | None] = {}
    for id in ids.tolist():
        try:
            texts[id] = tokenizer.vocabulary.content(id).decode()
        except UnicodeDecodeError:
            texts[id] = None
    return texts


def _by_script(texts: dict[int, str | None]) -> dict[str, Array]:
    """Each token goes by its first letter. The largest group comes first."""
    groups = defaultdict(list)
    for id, text in texts.items():
        if text is None:
            groups[PARTIAL].append(id)
        elif letter := _LETTER.search(text):
            groups[_script_of(letter[0])].append(id)
        else:
            groups[DIGITS if _DIGIT.search(text) else SIGNS].append(id)
    return {name: np.array(ids) for name, ids in sorted(groups.items(), key=lambda group: -len(group[1]))}


@cache
def _script_of(letter: str) -> str:
    found = _SCRIPT.match(letter)
    return found.lastgroup.replace("_", " ") if found else OTHER


def split_by_the_model(tokenizer: Tokenizer, ids: Array) -> Array:
    """The tokens that the model turns into other tokens when it is given their own base symbols."""
    vocabulary = tokenizer.vocabulary
    if isinstance(tokenizer, PretrainedBPE):
        ids = np.setdiff1d(ids, np.fromiter(tokenizer.whole_words.values(), int))
    if not len(ids):
        return ids
    units = vocabulary.notation.lay_out_pieces([vocabulary.pieces[id] for id in ids.tolist()])
    marks, edges = tokenizer.mark_tokens(units), gaps(units)
    token_counts = np.add.reduceat((marks != NO_TOKEN).astype(np.int32), edges[:-1])
    return ids[(marks[edges[:-1] + 1] != ids) | (token_counts != 1)]


def _never_one_word(tokenizer: Tokenizer, texts: dict[int, str | None], progress: Progress) -> Array:
    """The tokens whose text is rewritten or cut before the model sees it, such as BERT's [unused0]."""
    split, leading_space = tokenizer.splitter.split, tokenizer.splitter.leading_space

    def words_of(text: str) -> list[str]:
        return [word.removeprefix(" ") if leading_space else word for word in split(text)]

    spelled = [(id, text.removeprefix(" ") if leading_space else text) for id, text in texts.items() if text]
    found = []
    for start in range(0, len(spelled), _AT_ONCE):
        progress(start / len(spelled))
        batch = spelled[start : start + _AT_ONCE]
        # A call for each token would be slow, and one call for many leaves only a few in doubt.
        whole = set(words_of("\n".join(text for _, text in batch)))
        found += [
            id for id, text in batch if text and text not in whole and not _is_one(text, words_of(text))
        ]
    return np.array(found, int)


def _is_one(text: str, words: Sequence[str]) -> bool:
    """The space that some tokenizers put first may be a word of its own, or may stay on."""
    return [word for word in words if word] in ([text], [f" {text}"])


def _unreachable(tokenizer: Tokenizer, texts: dict[int, str | None], progress: Progress) -> Array:
    added = tokenizer.vocabulary.added_ids
    texts = {id: text for id, text in texts.items() if id not in added}  # those are matched before any stage
    ids = np.fromiter(texts, int)
    return np.union1d(split_by_the_model(tokenizer, ids), _never_one_word(tokenizer, texts, progress))


def never_used(tokenizer: Tokenizer, corpus: Corpus, progress: Progress = lambda _: None) -> Array:
    """The pieces that encoding the whole corpus does not give once."""
    used, done = np.zeros(tokenizer.vocab_size, bool), 0
    for document in corpus.documents:
        if document.counts is not None:
            used[encode_words(tokenizer, list(document.counts)).values] = True
            continue
        for text in document.texts:
            # A passage at a time, so that memory stays small and Cancel is heard.
            for number, passage in enumerate(_PASSAGE.findall(text)):
                gets_a_space = number > 0 and tokenizer.splitter.leading_space
                used[tokenizer.encode(passage.removeprefix(" ") if gets_a_space else passage)] = True
                progress((done := done + len(passage)) / corpus.size)
    return np.setdiff1d(pieces_of(tokenizer), np.flatnonzero(used))
