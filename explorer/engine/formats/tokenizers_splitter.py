"""The words of a text, as a tokenizer.json's own normaliser and pre-tokenizer make them."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from explorer.engine.formats.pretrained import library_errors, word_cutter
from explorer.engine.formats.trials import Trial
from explorer.engine.text.document import well_formed
from explorer.engine.text.units import ALIAS_TO_BYTE, SPACE_MARK, Notation


class PipelineSplitter:
    def __init__(self, opened: Any, pieces: Sequence[str], *, marks_continuations: bool) -> None:
        """`opened` is a `TokenizersLibrary`. `marks_continuations`: its pieces use WordPiece's ##."""
        self._made_from = partial(PipelineSplitter, marks_continuations=marks_continuations), (opened, pieces)
        self._library = library = opened.tokenizer
        self._trial: Trial = opened.trial
        self._added = library.get_added_tokens_decoder()
        self._plain = _WordFinder(library, self._trial, allow_special=False)
        sample = [word for word, _ in self._plain.words("a b×")]
        if marks_continuations:
            self.notation = Notation.CONTINUATION
        elif Notation.BYTES.spell(list("×".encode())) in "".join(sample):
            self.notation = Notation.BYTES
        else:
            self.notation = Notation.SPACE if SPACE_MARK in "".join(sample) else Notation.PLAIN
        self.leading_space = self._as_text("".join(sample)).startswith(" ")
        takes_whole_text = self.notation is Notation.SPACE and len(self._plain.words("a b")) == 1
        self._cut: Callable[[str], list[str]] | None = word_cutter(pieces) if takes_whole_text else None

    def __reduce__(self) -> tuple[Any, ...]:
        """The library cannot pickle a stage that is written in Python."""
        return self._made_from

    def normalize(self, text: str) -> str:
        if self._library.normalizer is None:
            return text
        normalized, sample = self._normalized(text), self._sample
        # Some files add the marker in their normaliser, though it is no part of the text.
        if sample.startswith(SPACE_MARK):
            normalized = normalized.removeprefix(SPACE_MARK)
        return normalized.replace(SPACE_MARK, " ") if SPACE_MARK in sample else normalized

    def _normalized(self, text: str) -> str:
        with library_errors("tokenizers cannot normalise this text with this model", "Try other text."):
            self._trial.before_normalizing(text)
            return self._library.normalizer.normalize_str(well_formed(text))

    @cached_property
    def _sample(self) -> str:
        return self._normalized("a b")

    def split(self, text: str) -> list[str]:
        return [word for word in self._words(self._plain, text) if isinstance(word, str)]

    def split_with_specials(self, text: str) -> list[str | int]:
        """The words, and the ids of the special tokens between them."""
        return self._words(self._reading_specials, text)

    @cached_property
    def _reading_specials(self) -> "_WordFinder":
        return _WordFinder(self._library, self._trial, allow_special=True)

    def _words(self, finder: "_WordFinder", text: str) -> list[str | int]:
        words: list[str | int] = []
        for word, id in finder.words(well_formed(text)):
            if id is None:
                words += self._cut(self._as_text(word)) if self._cut else [self._as_text(word)]
            elif self._added[id].special:
                words.append(id)
            else:  # an added token is one word, without any spaces that it swallowed
                content = self._added[id].content
                words.append(self._as_text(content) if self.notation is Notation.SPACE else content)
        return words

    def _as_text(self, word: str) -> str:
        if self.notation is Notation.BYTES:
            return word.translate(ALIAS_TO_BYTE).encode("latin-1", "replace").decode(errors="replace")
        return word.replace(SPACE_MARK, " ") if self.notation is Notation.SPACE else word


class _WordFinder:
    """The library cuts out added tokens only while it encodes. So this encodes with the file's stages and
    a trivial model, and a last pre-tokenizer of our own reads the words on their way to that model.
    """

    def __init__(self, library: Any, trial: Trial, *, allow_special: bool) -> None:
        from tokenizers import Tokenizer, models, pre_tokenizers

        self._try = partial(trial.before_encoding, allow_special=allow_special)
        self._reader, self._lock = _SplitReader(), threading.Lock()  # visitors share a tokenizer
        self._stages = Tokenizer(models.WordLevel({"": 0}, unk_token=""))
        self._stages.normalizer = library.normalizer
        steps = [library.pre_tokenizer, pre_tokenizers.PreTokenizer.custom(self._reader)]
        self._stages.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])
        self._stages.encode_special_tokens = not allow_special
        added = library.get_added_tokens_decoder()
        self._stages.add_tokens(list(added.values()))
        self._ids = {self._stages.token_to_id(token.content): id for id, token in added.items()}

    def words(self, text: str) -> list[tuple[str, int | None]]:
        """Each word as the model gets it, with its id if it is an added token."""
        with (
            self._lock,
            library_errors("tokenizers cannot split this text with this model", "Try other text."),
        ):
            self._try([text])
            self._stages.encode_batch_fast([text])  # unlike `encode`, it lets other threads run
            splits, self._reader.splits = self._reader.splits, []
        return [(word, self._ids[tokens[0].id] if tokens else None) for word, _, tokens in splits if word]


class _SplitReader:
    splits: list[Any]

    def pre_tokenize(self, text: Any) -> None:
        self.splits = text.get_splits("normalized", "byte")
