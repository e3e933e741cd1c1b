"""One way to train BPE, right or mistaken, and the words that it would train on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import regex

from explorer.engine.text.corpus import Corpus
from explorer.engine.text.counting import WordCounts, count_words, ending_at_gaps
from explorer.engine.text.document import BLOCK_BYTES, TEXT_BREAK, Document, Reading, Stream, split_texts
from explorer.engine.text.presets import Splitter
from explorer.engine.text.reading.decoding import tidied, with_line_feeds
from explorer.engine.text.units import utf8
from explorer.engine.text.user_pattern import UserPattern

BOM = "\ufeff".encode()


class Recipe(NamedTuple):
    # How the file is read. By default, as everywhere here: with line feeds, and without a byte-order mark.
    line_ends: str = "\n"  # or "\r\n", or "as saved"
    keeps_bom: bool = False
    lines: str = "together"  # or each a text of its own, "with ends" or "without ends"
    leading_space: bool = False  # before each text that has none
    lowercase: bool = False
    # How it is cut into words.
    special_tokens: tuple[str, ...] = ()
    special_use: str = "split"  # or "ignored", "deleted", or "unescaped": split at the parts between its bars
    preset: str = "gpt2"
    pattern: str | None = None
    drops_text: bool = False  # between the pattern's matches, as `findall` does; with no pattern, whitespace
    # How pairs are chosen.
    weighs_words: bool = True
    counting: str = "right"  # a key of replay.COUNTINGS
    ties: str = "first"

    @property
    def changes_text(self) -> bool:
        """Whether the text that is cut into words differs from the corpus as it was read."""
        reading = self.line_ends != "\n" or self.keeps_bom or self.lines != "together" or self.leading_space
        return reading or self.special_use in ("deleted", "unescaped") or self.drops_text

    @property
    def for_words(self) -> "Recipe":
        """Equal for recipes that give the same words."""
        return self._replace(weighs_words=True, counting="right", ties="first")


def saved_with(corpus: Corpus) -> tuple[bool, bool]:
    """Whether the files have carriage returns, and a byte-order mark, which reading removed."""
    saved = [blocks for document in corpus.documents if (blocks := document.as_saved)]
    has_returns = any(b"\r" in block for blocks in saved for block in blocks())
    return has_returns, any(next(blocks()).startswith(BOM) for blocks in saved)


def as_plain_text(corpus: Corpus) -> Corpus | None:
    """The files as `open(path).read()` gives them, or None if no file was taken for another format."""
    if not any(document.reading.unparsed for document in corpus.documents):
        return None
    documents: dict[object, Document] = {}  # by file, since a translation gives several documents
    for number, document in enumerate(corpus.documents):
        if unparsed := document.reading.unparsed:
            reading = Reading(encoding=document.encoding)
            document = Document(
                document.name, reading=reading, stream=Stream(partial(tidied, unparsed, reading))
            )
        documents.setdefault(unparsed or number, document)
    return Corpus(documents.values())


def readings_of(corpus: Corpus) -> list[str]:
    """The whole text, in each way that a program may have read it."""
    ways = [Recipe(line_ends=ends, keeps_bom=bom) for ends in ("\n", "as saved") for bom in (True, False)]
    texts = (b"".join(block for each in corpus.documents for block in _blocks(each, way)) for way in ways)
    return list(dict.fromkeys(text.replace(TEXT_BREAK, b"").decode() for text in texts))


def words_of(corpus: Corpus, recipe: Recipe) -> WordCounts:
    special = recipe.special_tokens if recipe.special_use == "split" else ()
    if recipe.changes_text:
        corpus, special = Corpus(_as_read(document, recipe) for document in corpus.documents), ()
    if recipe.drops_text and recipe.pattern:
        return _matches(corpus, UserPattern(recipe.pattern))
    preset = "textbook" if recipe.drops_text else recipe.preset
    return count_words(corpus, Splitter(preset, lowercase=recipe.lowercase, pattern=recipe.pattern), special)


def _as_read(document: Document, recipe: Recipe) -> Document:
    if document.counts is not None:
        return document
    blocks = partial(_blocks, document, recipe)
    if document.size > BLOCK_BYTES:  # many readings of a large corpus would not fit in memory
        return replace(document, content=b"", stream=Stream(blocks, document.size))
    return replace(document, content=b"".join(blocks()), stream=None)


def _blocks(document: Document, recipe: Recipe) -> Iterator[bytes]:
    blocks, saved = document.blocks(), document.as_saved
    if saved and (recipe.keeps_bom or recipe.line_ends == "as saved"):
        blocks = saved() if recipe.line_ends == "as saved" else with_line_feeds(saved())
    special = sorted(map(utf8, recipe.special_tokens), key=len, reverse=True)
    if recipe.special_use == "unescaped":
        special = [part for token in special for part in token.split(b"|") if part]
    line_end = b"\r\n" if recipe.line_ends == "\r\n" else b"\n"
    line_end = {"together": line_end, "with ends": line_end + TEXT_BREAK}.get(recipe.lines, TEXT_BREAK)
    for number, block in enumerate(filter(None, ending_at_gaps(blocks))):
        if number == 0:
            block = TEXT_BREAK + (block if recipe.keeps_bom else block.removeprefix(BOM))
        block = block.replace(b"\n", line_end)
        for token in special if recipe.special_use != "ignored" else ():
            block = block.replace(token, b"" if recipe.special_use == "deleted" else TEXT_BREAK)
        yield regex.sub(rb"\xff(?=[^ \xff])", TEXT_BREAK + b" ", block) if recipe.leading_space else block


def _matches(corpus: Corpus, pattern: UserPattern) -> WordCounts:
    counts: Counter[str] = Counter()
    for document in corpus.documents:
        for text, times in (document.counts or Counter(split_texts(b"".join(document.blocks())))).items():
            counts.update({word: count * times for word, count in Counter(pattern.matches(text)).items()})
    return WordCounts.from_dict(counts)
