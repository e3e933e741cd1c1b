"""Models that would fill a server's memory or never finish, and usual ones that must not pay for that."""

import json
import pickle

import pytest

from explorer.engine import Corpus, ExplorerError, train
from explorer.engine.formats import open_model, trials
from explorer.engine.inspection.stages import follow
from explorer.engine.inspection.tokenized import from_ids
from explorer.engine.writers import pipeline
from explorer.engine.writers.sentencepiece_model import new_message
from tests.support.model_texts import SAMPLES

BPE = {"type": "BPE", "vocab": {"<unk>": 0, "a": 1, "b": 2, "x": 3}, "merges": [], "unk_token": "<unk>"}
WORDPIECE = {
    "type": "WordPiece",
    "vocab": {"<unk>": 0, "a": 1, "x": 2, "##x": 3},
    "unk_token": "<unk>",
    "continuing_subword_prefix": "##",
    "max_input_chars_per_word": 10**9,
}
DOUBLING = [pipeline.replace({"String": "x"}, "xx")] * 40
BACKTRACKING = r"(?:x|x){0,18}[^x]"  # it stays under the regex engine's own limit for one match


@pytest.fixture(autouse=True)
def as_in_a_server(monkeypatch):
    monkeypatch.setattr(trials, "are_on", True)


def opened(model=BPE, **stages):
    """It comes back from a worker, as in the server."""
    data = json.dumps({"version": "1.0", **stages, "model": model}).encode()
    return pickle.loads(pickle.dumps(open_model("tokenizer.json", data)))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"normalizer": pipeline.sequence("normalizers", DOUBLING)}, "many times longer"),
        ({"normalizer": pipeline.replace({"String": "x"}, "a" * 100)}, "many times longer"),
        ({"decoder": pipeline.sequence("decoders", DOUBLING)}, "many times longer"),
        ({"pre_tokenizer": pipeline.isolate(BACKTRACKING)}, "too slow"),
        ({"model": WORDPIECE}, "too slow"),
    ],
)
def test_stages_that_run_away_are_stopped_and_other_text_still_works(parts, cause):
    tokenizer = opened(**parts)
    # Where the text grows, it may reach the limit on time first.
    with pytest.raises(ExplorerError, match=f"{cause}|too slow"):
        follow(tokenizer, "x" * 9_000)
    assert follow(tokenizer, "a").ids == [1]


def test_every_way_in_is_tried_first():
    tokenizer = opened(normalizer=pipeline.replace({"String": "x"}, "a" * 200_000))
    splitter = tokenizer.splitter
    calls = tokenizer.encode, tokenizer.library_offsets, splitter.normalize, splitter.split
    for call in *calls, splitter.split_with_specials, lambda text: tokenizer.encode_batch([text]):
        with pytest.raises(ExplorerError, match="many times longer"):
            call("x")


@pytest.mark.parametrize("preset", ["gpt2", "gpt4", "gpt4o"])
def test_usual_stages_need_no_worker(preset, monkeypatch):
    monkeypatch.delattr(trials, "_pool")
    ours = train(
        Corpus.from_text("the finest " * 3), "bpe", 260, preset=preset, normalization="NFKC"
    ).tokenizer
    data = ours.writers()["tokenizer.json"]()["tokenizer.json"].replace(b'"explorer"', b'"other"')
    assert follow(open_model("tokenizer.json", data), "The ﬁnest").decoded == "The finest"


def unigram(pieces):
    return {"type": "Unigram", "unk_id": 0, "vocab": [[piece, -1.0] for piece in ["<unk>", *pieces]]}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"model": unigram(["a" * 5_000])}, "a token of 5,000 characters"),
        ({"model": unigram("a" * n for n in range(1, 200))}, "pieces that each start the next"),
        ({"model": BPE | {"vocab": {"u" * 200: 0}, "unk_token": "u" * 200}}, "an unknown token or a marker"),
        ({"model": BPE | {"end_of_word_suffix": "u" * 200}}, "an unknown token or a marker"),
        (
            {"post_processor": pipeline.template([("A", 0)] * 50, [("A", 0), ("B", 0)], str)},
            "one token into 50",
        ),
    ],
)
def test_a_model_that_multiplies_text_is_refused(parts, cause):
    with pytest.raises(ExplorerError, match=cause):
        opened(**parts)


def test_a_sentencepiece_rule_that_multiplies_text_is_refused():
    model = new_message().FromString((SAMPLES / "models/sentencepiece-unigram.model").read_bytes())
    model.normalizer_spec.precompiled_charsmap += bytes(4) + b"a" * 1_000 + b"\0"
    with pytest.raises(ExplorerError, match="rule that writes over 40 bytes"):
        open_model("a.model", model.SerializeToString())


def test_ids_that_stand_for_too_much_text_are_refused():
    with pytest.raises(ExplorerError, match="Paste fewer"):
        from_ids(opened(unigram(["a" * 4_000])), [1] * 1_000)
