from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.engine import Corpus
from explorer.engine.text import chunks, counting, distinct
from explorer.engine.text.presets import PRESETS, Splitter

AWKWARD = st.lists(
    st.sampled_from(
        [
            *"aAsé1١,.'/ \n\r\t\x00\x1c\x85\xa0\u2028\u3000\u0301\u200d▁ーʼ中。の،عि🦜𝐀",
            "  ",
            "'ll",
            "'RE",
            "'ſ",
            "Я",
            "longer-word",
        ]
    )
    | st.characters(exclude_categories=["Cs"]),
    min_size=1,
    max_size=60,
).map("".join)


@pytest.mark.parametrize(
    ("preset", "text", "words"),
    [
        ("textbook", " a,b\tc\n", ["a,b", "c"]),
        ("bert", "it's $5 中文a किताब", ["it", "'", "s", "$", "5", "中", "文", "a", "किताब"]),
        ("gpt2", "It's  12345 ok!\n", ["It", "'s", " ", " 12345", " ok", "!", "\n"]),
        ("gpt4o", "It's 12345 कुल", ["It's", " ", "123", "45", " कुल"]),
        ("sentencepiece", "ab,12  猫のコーd\n\nя", [" ab", ",12", " ", " 猫のコー", "d", "\n", "\n", "я"]),
        ("sentencepiece", "e\u0301t किताब a▁b\x00", [" e\u0301t", " किताब", " a", "▁", "b", "\x00"]),
    ],
)
def test_presets(preset, text, words):
    assert Splitter(preset).split(text) == words


def test_options():
    assert Splitter("textbook", split_digits=True).split("a١٢3b ½") == ["a", "١", "٢", "3", "b", "½"]
    assert Splitter("textbook", normalization="NFKC").normalize("ﬁ²") == "fi2"
    assert Splitter("textbook", normalization="NFC").normalize("e\u0301ﬁ") == "éﬁ"
    assert Splitter("textbook", lowercase=True, strip_accents=True).normalize("ΟΔΌΣ É") == "οδοσ e"


@pytest.mark.parametrize("preset", PRESETS)
@settings(max_examples=300)
@given(text=AWKWARD, digits=st.booleans())
def test_chunking_never_changes_the_words(preset, text, digits):
    splitter = Splitter(preset, split_digits=digits)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_CHUNK_FROM_SIZE", 0)
        patch.setattr(chunks, "_SHARE_FROM_BYTES", 17)
        patch.setattr(chunks, "THREADS", 3)
        patch.setattr(distinct, "BLOCK_SPANS", 5)
        words, counts = counting.count_words(Corpus.from_text(text * 2), splitter)
        indexed = counting.index_words(text * 2, splitter)
    expected = splitter.split(text * 2)
    assert list(zip(words, counts.tolist(), strict=True)) == list(Counter(expected).items())
    assert [indexed.words[word] for word in indexed.chunks.take(indexed.sequence).values] == expected
