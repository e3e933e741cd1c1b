"""A corpus's words, counted as any tokenizer cuts them.

`_count_directly` says what is counted. A library's own splitter is slow, so there are two shortcuts. If it
cuts as one of our presets does, the preset's compiled counting stands in. Otherwise the text is first reduced
to its distinct chunks between spaces, and the library splits only those.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from weakref import WeakKeyDictionary, ref

from explorer.engine.errors import ExplorerError
from explorer.engine.formats.pretrained import Pretrained
from explorer.engine.formats.tokenizers_library import TokenizersLibrary
from explorer.engine.text.chunks import ChunkCounter
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.counting import WordCounts, count_words
from explorer.engine.text.document import TEXT_BREAK
from explorer.engine.text.patterns import GPT2, GPT2_CUTS, Cuts
from explorer.engine.text.presets import PRESETS, Splitter
from explorer.engine.text.units import PackedWords
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress

_SAMPLE_BYTES = 10_000
_CHARACTERS_AT_ONCE = 200_000  # a library holds hundreds of bytes for each
_BEFORE_LONE_SPACE = ((r"\S", " ", r"\S"),)
_GOES_WITH_SPACE = r"[^\s\p{N}]"

# The last count of each corpus, with the tokenizer that it was for. Another size needs the same words.
_counted: WeakKeyDictionary[Corpus, tuple[ref[Tokenizer], WordCounts]] = WeakKeyDictionary()


class _DigitsFirst(Splitter):
    """SmolLM2 and StarCoder cut out each digit, and then apply GPT-2's pattern to what lies between.

    So a digit takes no space with it, and the spaces before it stay together.
    """

    @property
    def patterns(self) -> list[str]:
        return [GPT2.replace(r" ?\p{N}+", r"\p{N}").replace(r"(?!\S)", "(?!" + _GOES_WITH_SPACE + ")")]

    @property
    def cuts(self) -> Cuts:
        return (*(rule for rule in GPT2_CUTS if len(rule) == 2), (r"\s", " ", _GOES_WITH_SPACE))


def count_model_words(corpus: Corpus, tokenizer: Tokenizer, progress: Progress) -> WordCounts:
    """As in training, a special token is not counted, and no word crosses it."""
    if preset := _as_preset(tokenizer):
        vocabulary = tokenizer.vocabulary
        counted = count_words(corpus, preset, [vocabulary.pieces[id] for id in vocabulary.special_ids])
    elif corpus in _counted and _counted[corpus][0]() is tokenizer:
        counted = _counted[corpus][1]
    else:
        count = _count_by_chunks if _chunks_will_do(corpus, tokenizer) else _count_directly
        counts = count(corpus, tokenizer, progress)
        counted = WordCounts.from_dict(counts)
        _counted[corpus] = ref(tokenizer), counted
    if not counted.words:
        raise ExplorerError("This tokenizer finds no words in the corpus. Use other text.")
    return counted


def opening_text(corpus: Corpus) -> str:
    """A little of the corpus, to try things on."""
    document = next(each for each in corpus.documents if each.counts or each.stream or each.content)
    data = " ".join(document.counts).encode() if document.counts else next(document.blocks(), b"")
    return data[:_SAMPLE_BYTES].replace(TEXT_BREAK, b"\n").decode(errors="ignore")


def _as_preset(tokenizer: Tokenizer) -> Splitter | None:
    if isinstance(tokenizer.splitter, Splitter):
        return tokenizer.splitter
    if not isinstance(tokenizer, Pretrained) or tokenizer.vocabulary.added_ids:
        return None
    library = tokenizer.library
    if isinstance(library, TokenizersLibrary) and _cuts_digits_first(library):
        return _DigitsFirst("gpt2")
    same = (
        name for name, preset in PRESETS.items() if preset.byte_level and preset.pattern == library.pattern
    )
    return next(map(Splitter, same), None) if library.pattern else None


def _cuts_digits_first(library: TokenizersLibrary) -> bool:
    from tokenizers.pre_tokenizers import ByteLevel, Digits, Sequence

    stages = Sequence([Digits(individual_digits=True), ByteLevel(add_prefix_space=False)])
    return library.tokenizer.normalizer is None and repr(library.tokenizer.pre_tokenizer) == repr(stages)


def _chunks_will_do(corpus: Corpus, tokenizer: Tokenizer) -> bool:
    """Nearly every tokenizer ends a word before a lone space. A sample shows whether this one does."""
    if corpus.is_table or (not corpus.is_streamed and corpus.size <= 3 * _SAMPLE_BYTES):
        return False
    sample = Corpus.from_text(opening_text(corpus) + " and one more word")
    direct, chunked = (
        count(sample, tokenizer, lambda _: None) for count in (_count_directly, _count_by_chunks)
    )
    return direct == chunked


def _count_directly(corpus: Corpus, tokenizer: Tokenizer, progress: Progress) -> Counter[str]:
    counts: Counter[str] = Counter()
    for number, document in enumerate(corpus.documents):
        for text, count in (document.counts or Counter(document.texts)).items():
            for part in _parts(text):
                progress(number / len(corpus.documents))
                _add(counts, tokenizer.split_with_specials(part), count * document.weight)
    return counts


def _count_by_chunks(corpus: Corpus, tokenizer: Tokenizer, progress: Progress) -> Counter[str]:
    counter, tables = ChunkCounter(_BEFORE_LONE_SPACE), []
    for document in corpus.documents:
        if document.counts is None:
            counter.add(chain([TEXT_BREAK], document.blocks()), document.weight)
        else:
            tables.append(document)
    counts = _count_directly(Corpus(tables), tokenizer, progress) if tables else Counter()
    chunks = counter.chunks()
    starts_text = counter.starts_text
    spelled = PackedWords.from_spans(chunks.values, chunks.starts(), chunks.sizes)

    # A chunk from the middle of a text splits the same beside any other. So all of those with one count go
    # through the library together, after a first word that is then left out.
    alone: list[tuple[str, int, bool]] = []
    by_count: defaultdict[int, list[str]] = defaultdict(list)
    for chunk, count, is_first in zip(spelled, counter.counts.tolist(), starts_text.tolist(), strict=True):
        if is_first or chunk[-1:].isspace():
            alone.append((chunk, count, is_first))
        else:
            by_count[count].append(chunk)
    texts = alone + [("".join(group), count, False) for count, group in by_count.items()]
    first_words, done = len(tokenizer.split_with_specials("a")), 0
    for text, count, is_first in texts:
        for number, part in enumerate(_parts(text)):
            progress((done := done + len(part)) / len(chunks.values))
            if is_first and not number:
                _add(counts, tokenizer.split_with_specials(part), count)
            else:
                _add(counts, tokenizer.split_with_specials("a" + part)[first_words:], count)
    return counts


def _parts(text: str) -> Iterator[str]:
    """A long text in stretches that end before a space, or failing that before a line break."""
    start = 0
    while start < len(text):
        end = start + _CHARACTERS_AT_ONCE
        if end < len(text):
            end = next((at for gap in " \n" if (at := text.rfind(gap, start + 1, end)) > 0), end)
        yield text[start:end]
        start = end


def _add(counts: Counter[str], words: list[str | int], times: int) -> None:
    for word, count in Counter(words).items():
        if isinstance(word, str):
            counts[word] += count * times
