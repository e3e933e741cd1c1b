"""The quick ways to encode, decode and open give what the general ways and the libraries give."""

import gc
import json
import pickle
import random
import threading
import weakref
from unittest.mock import patch

import numpy as np
import pytest
import tokenizers
from tokenizers import normalizers, pre_tokenizers

from explorer.engine import ExplorerError, WordPieceTokenizer, load, train, word_cache
from explorer.engine.formats import open_model, tokenizers_chunks, tokenizers_library
from explorer.engine.formats.tokenizers_chunks import cuts_before_spaces
from explorer.engine.formats.tokenizers_library import outline_of
from explorer.engine.text.patterns import GPT4, GPT4O
from tests.support.hub import require_on_hub
from tests.support.model_texts import SAMPLES

PARTS = [
    *"    \n\n\t\r.,'!_17",
    "the",
    "The",
    " shelf",
    "'s",
    "门",
    "🙂",
    "é",
    "\u0301",
    "\xa0",
    "\x1c",
    "▁",
    "##",
    "<s>",
    "\0",
    "ﬁ",
    "\U0010ffff",
    "，",
]
OWN = [
    ("bpe", {}),
    ("bpe", {"byte_fallback": False, "normalization": "NFKC", "lowercase": True}),
    ("bpe", {"preset": "gpt2", "split_digits": True}),
    ("bpe", {"preset": "gpt4o", "special_tokens": ["<s>"]}),
    ("bpe", {"preset": "gpt2", "pattern": r"\S+|\s"}),
    ("bpe", {"preset": "textbook"}),
    ("wordpiece", {"strip_accents": True}),
    ("unigram", {"special_tokens": ["<s>"]}),
    ("unigram", {"byte_fallback": False, "strip_accents": True}),
]


def awkward_texts(count, seed=0):
    chance = random.Random(seed)
    return ["".join(chance.choices(PARTS, k=chance.randrange(25))) for _ in range(count)]


@pytest.mark.parametrize(("algorithm", "options"), OWN)
def test_short_texts_and_batches_get_the_ids_of_the_replay(prose, algorithm, options):
    tokenizer, texts = train(prose, algorithm, 500, **options).tokenizer, awkward_texts(300)
    expected = [tokenizer.replay(text).tolist() for text in texts]
    assert list(map(tokenizer.encode, texts)) == expected
    assert tokenizer.encode_batch(texts * 8) == expected * 8
    switches = {"allow_special": True, "add_special_tokens": True}
    assert (
        tokenizer.encode_batch(iter(texts * 12), **switches)
        == [tokenizer.encode(text, **switches) for text in texts] * 12
    )


def test_a_batch_of_anything_but_texts_is_refused():
    tokenizer = load(SAMPLES / "models/bpe.json")
    assert tokenizer.encode_batch([]) == []
    for batch, words in ("one text", "use encode"), (["a", None], "Item 1"), (7, "list of texts"):
        with pytest.raises(ExplorerError, match=words):
            tokenizer.encode_batch(batch)


@pytest.mark.parametrize("file", ["bpe.json", "sentencepiece-unigram.model"])
def test_ids_of_any_integer_type_decode_and_others_are_refused(file):
    tokenizer = load(SAMPLES / "models" / file)
    ids = tokenizer.encode("The shelf")
    assert tokenizer.encode_batch(["The shelf", ""]) == [ids, []]
    for given in np.array(ids), list(np.array(ids, np.uint16)), iter(ids):
        assert tokenizer.decode(given) == "The shelf"
    for wrong in float(ids[0]), -1, tokenizer.vocab_size, None, [1]:
        with pytest.raises(ExplorerError, match="An id"):
            tokenizer.decode([*ids, wrong])


def test_remembered_words_are_bounded_and_stay_in_their_thread(monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_CHARACTERS", 50)
    tokenizer = load(SAMPLES / "models/bpe.json")
    for text in awkward_texts(50):
        tokenizer.encode(text).append(-1)
        assert tokenizer.encode(text) == tokenizer.replay(text).tolist()
        assert sum(map(len, word_cache.word_cache(tokenizer)._ids)) <= 50
    thread = threading.Thread(target=tokenizer.encode, args=["secret"])
    thread.start()
    thread.join()
    assert " secret" not in word_cache.word_cache(tokenizer)._ids
    tokenizer.decode(ids := tokenizer.encode("<unk> the", allow_special=True))
    assert pickle.loads(pickle.dumps(tokenizer)).decode(ids) == tokenizer.decode(ids)


@pytest.mark.parametrize("kind", ["ours", "tokenizers", "sentencepiece"])
def test_a_used_tokenizer_is_freed_without_the_garbage_collector(kind):
    path = SAMPLES / "models" / ("sentencepiece-unigram.model" if kind == "sentencepiece" else "bpe.json")
    data = path.read_bytes()
    if kind == "tokenizers":
        data = tokenizers.Tokenizer.from_buffer(data).to_str().encode()
    open_model(path.name, data).encode(
        "on the shelf"
    )  # loading a kernel leaves garbage that holds its callers
    gc.disable()
    try:
        tokenizer = open_model(path.name, data)
        assert tokenizer.decode(tokenizer.encode("on the shelf")) == "on the shelf"
        left = weakref.ref(tokenizer.library or tokenizer)
        del tokenizer
        assert left() is None
    finally:
        gc.enable()


def test_the_trace_of_a_long_word_grows_in_step_with_it():
    tokenizer = WordPieceTokenizer.from_pieces(["a", "##a"])
    attempts = tokenizer.trace("a" * 1_000)
    assert [attempt.piece for attempt in attempts if attempt.id] == tokenizer.tokenize("a" * 1_000)
    assert all(len(each.piece.removeprefix("##")) == each.end - each.start <= 100 for each in attempts)


def split_on(pattern):
    split = pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
    return pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])


PIPELINES = [
    (None, pre_tokenizers.ByteLevel(False), True),
    (None, pre_tokenizers.Sequence([pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(True)]), True),
    (normalizers.NFC(), split_on(GPT4), True),
    (None, split_on(GPT4O), True),
    (normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer(), True),
    (
        normalizers.NFKC(),
        pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace(prepend_scheme="first")]
        ),
        True,
    ),
    (None, split_on(r"\S+ ?|\s"), False),
    (None, pre_tokenizers.ByteLevel(False, use_regex=False), False),
    (normalizers.Strip(), pre_tokenizers.ByteLevel(False), False),
    (normalizers.Prepend("▁"), None, False),
]


def library_with(normalizer, pre_tokenizer):
    library = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    if normalizer:
        library.normalizer = normalizer
    if pre_tokenizer:
        library.pre_tokenizer = pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=600, special_tokens=["<unk>"], show_progress=False)
    library.train_from_iterator(awkward_texts(300, seed=1), trainer)
    library.add_special_tokens([tokenizers.AddedToken("<s>", lstrip=True)])
    return library


def assert_ids_of(library, tokenizer):
    texts = awkward_texts(600)
    texts.append("".join(texts))
    for allow_special in False, True:
        library.encode_special_tokens = not allow_special
        expected = [library.encode(text, add_special_tokens=False).ids for text in texts]
        with patch.object(tokenizers_library, "_CHARACTERS_AT_ONCE", 2_000):
            assert tokenizer.encode_batch(texts, allow_special=allow_special) == expected
        assert [tokenizer.encode(text, allow_special=allow_special) for text in texts] == expected
        with (
            patch.object(tokenizers_library, "_SHORT_TEXT", 0),
            patch.object(tokenizers_chunks, "_PART_SIZE", 1),
        ):
            assert tokenizer.encode(texts[-1], allow_special=allow_special) == expected[-1]


@pytest.mark.parametrize(("normalizer", "pre_tokenizer", "is_cut"), PIPELINES)
def test_a_long_text_is_cut_up_only_where_the_library_s_ids_stay(normalizer, pre_tokenizer, is_cut):
    library = library_with(normalizer, pre_tokenizer)
    assert cuts_before_spaces(json.loads(library.to_str())) == is_cut
    assert_ids_of(library, open_model("tokenizer.json", library.to_str().encode()))


@pytest.mark.parametrize("added", ["the", "门，"])
@pytest.mark.parametrize(("normalizer", "pre_tokenizer"), [pipeline[:2] for pipeline in PIPELINES])
def test_a_text_with_few_spaces_keeps_the_library_s_ids(normalizer, pre_tokenizer, added, monkeypatch):
    monkeypatch.setattr(tokenizers_chunks, "_PART_SIZE", 1)
    library = library_with(normalizer, pre_tokenizer)
    library.add_tokens([added])
    text = "".join(awkward_texts(600)).replace(" ", "门，").replace("_", "の。").replace("!", "、")
    assert len(tokenizers_chunks.parts_of(text, at_clauses=True)) > 100
    expected = library.encode(text, add_special_tokens=False).ids
    assert (
        open_model("tokenizer.json", library.to_str().encode()).encode(text, allow_special=True) == expected
    )


def test_half_a_surrogate_pair_reaches_the_library_as_a_replacement_character():
    tokenizer = open_model("tokenizer.json", library_with(None, pre_tokenizers.ByteLevel()).to_str().encode())
    for text in "a\ud800b", "a \ud800 b":
        assert tokenizer.encode(text) == tokenizer.encode(text.replace("\ud800", "\ufffd"))
    assert tokenizer.encode_batch(["a", "\udc00"]) == tokenizer.encode_batch(["a", "\ufffd"])


@pytest.mark.parametrize(
    "token", [tokenizers.AddedToken("the", rstrip=True), tokenizers.AddedToken("the shelf")]
)
def test_an_added_token_may_reach_across_a_space(token):
    library = library_with(None, pre_tokenizers.ByteLevel(False))
    library.add_tokens([token])
    assert_ids_of(library, open_model("tokenizer.json", library.to_str().encode()))


@pytest.mark.hub
@pytest.mark.parametrize(
    "name",
    [
        "openai-community/gpt2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "google-bert/bert-base-uncased",
        "google-t5/t5-small",
    ],
)
def test_real_models_keep_their_ids_in_chunks(name, unavailable):
    require_on_hub(name, unavailable)
    tokenizer = load(name)
    assert cuts_before_spaces(json.loads(tokenizer.library.data))
    assert_ids_of(tokenizers.Tokenizer.from_buffer(tokenizer.library.data), tokenizer)


def test_the_vocabulary_and_merges_are_skipped_only_when_nothing_else_follows():
    library = library_with(None, pre_tokenizers.ByteLevel(False))
    document = json.loads(library.to_str())
    options = {key: value for key, value in document["model"].items() if key not in ("vocab", "merges")}
    for pretty in False, True:
        assert outline_of(library.to_str(pretty).encode()) == document | {"model": options | {"vocab": {}}}
    assert len(open_model("tokenizer.json", library.to_str().encode()).merges) == len(
        document["model"]["merges"]
    )
    model_first = {"model": None, **document, "decoder": None}
    model_first["post_processor"] = model_first.pop("post_processor") or {
        "type": "Sequence",
        "processors": [],
    }
    options_between = document | {"model": {"vocab": None, **document["model"]}}
    for other in json.dumps(document, sort_keys=True), json.dumps(model_first), json.dumps(options_between):
        assert outline_of(other.encode()) is None
    assert outline_of(library.to_str()[:-9].encode()) is None
    with pytest.raises(ExplorerError, match="not valid JSON at line 1"):
        open_model("tokenizer.json", library.to_str().replace('"<unk>":0', '"<unk>"0').encode())
