"""Decoding from a table of each token's bytes gives exactly the library's text."""

import json
import pickle
from functools import cache

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import decoders, normalizers

from explorer.engine import ExplorerError, load
from explorer.engine.formats import open_model
from explorer.engine.formats.tokenizers_decoding import decodes_by_token
from tests.support.hub import require_on_hub

# None leaves an id unused. "å", "Ľ" and "¾" are the bytes of 图 in GPT-2's stand-ins.
PIECES = [
    *(
        "<unk>",
        "a",
        "▁",
        "▁a",
        "▁▁",
        "a▁b",
        "##",
        "##a",
        "####",
        " ",
        " a",
        "",
        None,
        "图",
        "\ufffd",
        "a\ufffd",
    ),
    *("Ġ", "Ġa", "å", "Ľ", "¾", "åĽ", "Ċ", "Ġ图", ".", "n't", "'", "' ", "do not", "do", "not", "'s", "?"),
    *("<0x20>", "<0x41>", "<0xE5>", "<0x9B>", "<0xBE>", "<0xe5>", "<0xFF>", "<0xED>", "<0xA0>"),
]
LLAMA = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
DECODERS = {
    "bytes": (decoders.ByteLevel(), True),
    "wordpiece": (decoders.WordPiece(), True),
    "wordpiece without clean-up": (decoders.WordPiece(cleanup=False), True),
    "metaspace": (decoders.Metaspace(), True),
    "metaspace without a first space": (decoders.Metaspace(prepend_scheme="never"), True),
    "llama": (decoders.Sequence([*LLAMA, decoders.Strip(" ", 1, 0)]), True),
    "gemma": (decoders.Sequence(LLAMA), True),
    "wordpiece whose prefix is a": (decoders.WordPiece(prefix="a"), False),
    "metaspace whose mark is a": (decoders.Metaspace(replacement="a"), False),
    "two spaces stripped": (decoders.Sequence([*LLAMA, decoders.Strip(" ", 2, 0)]), False),
    "suffix": (decoders.BPEDecoder("a"), False),
    "ctc": (decoders.CTC(), False),
    "none": (None, False),
}


@cache
def library_and_ours(name):
    vocab = {piece: id for id, piece in enumerate(PIECES) if piece is not None}
    library = tokenizers.Tokenizer(tokenizers.models.BPE(vocab, [], unk_token="<unk>"))
    library.normalizer = normalizers.Lowercase()
    if DECODERS[name][0]:
        library.decoder = DECODERS[name][0]
    library.add_special_tokens(["<s>"])
    library.add_tokens(["Café", "two words", "  "])
    data = library.to_str().encode()
    return tokenizers.Tokenizer.from_buffer(data), open_model("tokenizer.json", data)


def assert_same_text(library, tokenizer, ids):
    assert tokenizer.decode(ids) == library.decode(ids, skip_special_tokens=False)


@pytest.mark.parametrize("name", DECODERS)
def test_every_pair_of_tokens_decodes_as_in_the_library(name):
    library, tokenizer = library_and_ours(name)
    assert decodes_by_token(json.loads(library.to_str())["decoder"]) == DECODERS[name][1]
    for first in range(tokenizer.vocab_size):
        for second in range(tokenizer.vocab_size):
            assert_same_text(library, tokenizer, [first, second])


@settings(max_examples=400)
@given(st.sampled_from([name for name, (_, by_token) in DECODERS.items() if by_token]), st.data())
def test_any_ids_decode_as_in_the_library(name, data):
    library, tokenizer = library_and_ours(name)
    one_token = st.integers(0, tokenizer.vocab_size - 1).map(lambda id: [id])
    spellings = [
        ("å", "Ľ", "¾"),
        ("åĽ", "¾"),
        ("<0xE5>", "<0x9B>", "<0xBE>"),
        ("<0xE5>", "", "<0x9B>", "<0xBE>"),
    ]
    one_character = st.sampled_from([list(map(PIECES.index, pieces)) for pieces in spellings])
    parts = data.draw(st.lists(one_token | one_character, max_size=6))
    assert_same_text(library, tokenizer, [id for part in parts for id in part])


def test_wrong_ids_are_refused_and_a_copy_decodes_alike():
    _, tokenizer = library_and_ours("llama")
    assert tokenizer.decode([3, 3]) == pickle.loads(pickle.dumps(tokenizer)).decode([3, 3]) == "a a"
    for wrong in 3.0, -1, tokenizer.vocab_size, None:
        for ids in [wrong], [3, wrong]:
            with pytest.raises(ExplorerError, match="An id"):
                tokenizer.decode(ids)


@pytest.mark.hub
@pytest.mark.parametrize(
    "name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "google-bert/bert-base-uncased", "google-t5/t5-small"]
)
def test_every_token_of_real_models_decodes_as_in_the_library(name, unavailable):
    require_on_hub(name, unavailable)
    tokenizer = load(name)
    assert decodes_by_token(json.loads(tokenizer.library.data)["decoder"])
    for id in range(tokenizer.vocab_size):
        assert_same_text(tokenizer.library.tokenizer, tokenizer, [id, id // 2, id])
