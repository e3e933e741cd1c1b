"""What every tokenizer offers a program: encoding, decoding, chat and saving.

The work is done in `word_model.py` (words to tokens), `encoding.py` (text to ids) and `decoding.py`.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from explorer.engine.arrays import Array
from explorer.engine.chat.templates import Message, format_chat
from explorer.engine.conventions import ChatTemplate, Conventions, added_around, assign_roles
from explorer.engine.decoding import Decoder, TableDecoder, checked_ids
from explorer.engine.encoding import encode_text, encode_texts, encode_to_array
from explorer.engine.errors import ExplorerError
from explorer.engine.settings import Settings
from explorer.engine.special_tokens import SpecialTokens
from explorer.engine.text.presets import WordSplitter
from explorer.engine.unknowns import Fusing
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.word_model import WordModel
from explorer.engine.writers import saving
from explorer.engine.writers.model_data import ModelData, Parameters, implied_settings


class Tokenizer(WordModel):
    """A model that this engine runs. For one that another library runs, see `formats.pretrained`."""

    library: object = None  # only a pretrained tokenizer has one
    note: str | None = None  # on what its library does differently

    def __init__(
        self,
        vocabulary: Vocabulary,
        splitter: WordSplitter,
        *,
        settings: Settings | None = None,
        fusing: Fusing | None = None,
    ) -> None:
        """`settings` are those that it was trained with."""
        super().__init__(vocabulary, fusing)
        self.splitter = splitter
        self.settings = settings

    def __repr__(self) -> str:
        preset = f", {self.settings.preset} preset" if self.settings else ""
        return f"<{type(self).__name__}: {self.vocab_size:,} tokens{preset}>"

    @abstractmethod
    def parameters(self) -> Parameters:
        """What a file must hold beside the vocabulary."""

    @cached_property
    def conventions(self) -> Conventions:
        settings, ids = self.settings, self.vocabulary.ids
        roles = assign_roles(self.vocabulary, dict(settings.roles) if settings else {})
        before, after = ([ids[token] for token in side] for side in added_around(roles))
        return Conventions(roles, before, after, settings.chat_template if settings else None)

    @property
    def roles(self) -> dict[str, str]:
        """The special token that has each role: pad, bos, eos, unk, cls, sep or mask."""
        return dict(self.conventions.roles)

    @property
    def chat_template(self) -> ChatTemplate:
        return self.conventions.chat_template

    def tokenize(
        self, text: str, *, allow_special: bool = False, add_special_tokens: bool = False
    ) -> list[str]:
        ids = self.encode(text, allow_special=allow_special, add_special_tokens=add_special_tokens)
        return [self.vocabulary.pieces[id] for id in ids]

    def encode(
        self, text: str, *, allow_special: bool = False, add_special_tokens: bool = False
    ) -> list[int]:
        """Text that spells a special token is plain text, unless `allow_special` is set.

        `add_special_tokens` adds those that the model expects around every text, such as [CLS] and [SEP].
        """
        if not isinstance(text, str):
            remedy = "Decode it first" if isinstance(text, bytes) else "For several texts, use encode_batch"
            raise ExplorerError(f"Only a str can be encoded, not {type(text).__name__}. {remedy}.")
        ids = self._encode(text, allow_special)
        return self._with_special_tokens(ids) if add_special_tokens else ids

    def encode_batch(
        self, texts: Iterable[str], *, allow_special: bool = False, add_special_tokens: bool = False
    ) -> list[list[int]]:
        """What `encode` gives for each text, but sooner. The rows are not padded."""
        rows = self._encode_batch(_checked_texts(texts), allow_special)
        return list(map(self._with_special_tokens, rows)) if add_special_tokens else rows

    def _with_special_tokens(self, ids: list[int]) -> list[int]:
        return [*self.conventions.before, *ids, *self.conventions.after]

    def format_chat(
        self, messages: Sequence[Message], *, add_generation_prompt: bool = True, **variables: Any
    ) -> str:
        """The text that the chat template makes of messages. It also gets `variables`, such as `tools`.

        The generation prompt opens the assistant's turn, so that the model answers next.
        """
        return format_chat(
            self.conventions, messages, add_generation_prompt=add_generation_prompt, **variables
        )

    def encode_chat(
        self, messages: Sequence[Message], *, add_generation_prompt: bool = True, **variables: Any
    ) -> list[int]:
        """The ids of `format_chat`'s text. As in transformers, a message can spell a special token."""
        text = self.format_chat(messages, add_generation_prompt=add_generation_prompt, **variables)
        return self.encode(text, allow_special=True)

    def _encode(self, text: str, allow_special: bool) -> list[int]:
        if not allow_special:
            return encode_text(self, self.splitter, text)
        ids: list[int] = []
        for part, splitter in self._special_tokens.with_splitters(text):
            ids += [part] if isinstance(part, int) else encode_text(self, splitter, part)
        return ids

    def _encode_batch(self, texts: list[str], allow_special: bool) -> list[list[int]]:
        special = set(filter(self._special_tokens.occur_in, texts)) if allow_special else None
        if not special:
            return encode_texts(self, self.splitter, texts)
        plain = iter(encode_texts(self, self.splitter, [text for text in texts if text not in special]))
        return [self._encode(text, True) if text in special else next(plain) for text in texts]

    def split_specials(self, text: str) -> list[str | int]:
        """The text as stretches of plain text and the ids of the special tokens between them."""
        return self._special_tokens.split(text)

    def split_with_specials(self, text: str) -> list[str | int]:
        """The words of a text, and the ids of the special tokens between them."""
        words: list[str | int] = []
        for part, splitter in self._special_tokens.with_splitters(text):
            words += [part] if isinstance(part, int) else splitter.split(part)
        return words

    @cached_property
    def _special_tokens(self) -> SpecialTokens:
        space_after = bool(self.settings and self.settings.space_after_special)
        return SpecialTokens(self.vocabulary, self.splitter, space_after=space_after)

    def replay(self, text: str) -> Array:
        """The ids by this engine's own model, even for a pretrained tokenizer."""
        return encode_to_array(self, self.splitter, text)

    def explains(self, text: str) -> bool:
        """Whether the replay, and so every trace and lattice, arrives at the ids that `encode` gives."""
        return self.replay(text).tolist() == self.encode(text)

    def library_offsets(self, text: str, *, allow_special: bool = False) -> list[tuple[int, int]] | None:
        """None where no library has a say, and `inspection.stages.offsets` works them out."""
        return None

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        if skip_special_tokens:
            kind = self.vocabulary.kind
            ids = [id for id in checked_ids(ids, self.vocab_size) if kind(id) not in ("special", "unknown")]
        return self._decoder(ids)

    @cached_property
    def _decoder(self) -> Decoder:
        return TableDecoder(self.vocabulary, self.splitter.leading_space).decode

    def model_data(self) -> ModelData | None:
        """None if no preset describes this tokenizer."""
        settings = self.settings or implied_settings(self.algorithm, self.vocabulary, self.splitter)
        return ModelData(settings, self.vocabulary, self.parameters(), self.conventions) if settings else None

    def writers(self) -> saving.Writers:
        """For each format that can hold this tokenizer, a function that builds its files."""
        model = self.model_data()
        return saving.with_folder(saving.writers_for(model), self.conventions) if model else {}

    def save(self, path: str | Path) -> None:
        """Write the format that the name asks for. A folder gets what `save_pretrained` writes."""
        if saving.names_folder(path):
            self.save_pretrained(path)
        else:
            saving.save_file(self._some_writers(), Path(path), opened=bool(self.library))

    def save_pretrained(self, folder: str | Path) -> None:
        """Write the files that `AutoTokenizer.from_pretrained` needs. The folder is made if necessary."""
        saving.save_folder(self._some_writers(), Path(folder))

    def _some_writers(self) -> saving.Writers:
        if writers := self.writers():
            return writers
        raise ExplorerError("No file can hold this tokenizer. Save a trained or an opened one.")


def _checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise ExplorerError(
            f"encode_batch takes a list of texts, not a {type(texts).__name__}. For one text, use encode."
        )
    listed = list(texts)
    for index, text in enumerate(listed):
        if not isinstance(text, str):
            raise ExplorerError(
                f"Item {index} of the texts is a {type(text).__name__}. Only a str can be encoded."
            )
    return listed
