"""Running the stages of a tokenizer.json in a worker process, to see how much text they make."""

from functools import lru_cache

from tokenizers import PreTokenizedString, Tokenizer, pre_tokenizers


class _WordSizes(list[int]):
    """A last pre-tokenizer, which measures the words on their way to the model."""

    def pre_tokenize(self, text: PreTokenizedString) -> None:
        self.extend(len(word) for word, _, _ in text.get_splits("normalized", "byte"))


@lru_cache(8)
def _opened(document: str) -> tuple[Tokenizer, _WordSizes]:
    tokenizer, sizes = Tokenizer.from_str(document), _WordSizes()
    steps = [tokenizer.pre_tokenizer, pre_tokenizers.PreTokenizer.custom(sizes)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])
    return tokenizer, sizes


def word_sizes(document: str, texts: list[str], allow_special: bool) -> list[int]:
    tokenizer, sizes = _opened(document)
    tokenizer.encode_special_tokens = not allow_special
    sizes.clear()
    for text in texts:
        tokenizer.encode_batch_fast([text])
    return list(sizes)


def decoded_size(document: str, tokens: list[str]) -> list[int]:
    return [len(_opened(document)[0].decoder.decode(tokens))]


def prepare() -> None:
    """A new worker imports this module to call it."""
