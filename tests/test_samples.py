import pytest

from explorer.engine import load
from explorer.engine.formats import SentencePieceLibrary
from sample_models.rebuild import OUR_MODELS, rebuild
from tests.support.model_texts import PROSE, SAMPLES

MODELS = SAMPLES / "models"
STALE = "run: python sample_models/rebuild.py"


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    rebuild(folder)
    return folder


def test_rebuilding_makes_every_model(rebuilt):
    assert {path.name for path in rebuilt.iterdir()} == {path.name for path in MODELS.iterdir()}


@pytest.mark.parametrize("name", OUR_MODELS)
def test_our_models_are_current(rebuilt, name):
    shipped, fresh = load(MODELS / name), load(rebuilt / name)
    assert shipped.settings == fresh.settings, STALE
    if fresh.algorithm == "unigram":  # a logarithm's last digit, and so the order of ties, varies by machine
        old, new = (dict(zip(each.vocabulary.pieces, each.scores, strict=True)) for each in (shipped, fresh))
        assert old == pytest.approx(new), STALE
    else:
        assert (MODELS / name).read_bytes() == (rebuilt / name).read_bytes(), STALE


def test_sentencepieces_model_fits_the_prose():
    tokenizer = load(MODELS / "sentencepiece-unigram.model")
    assert isinstance(tokenizer.library, SentencePieceLibrary)
    assert tokenizer.vocab_size == load(MODELS / "unigram.json").vocab_size
    assert tokenizer.decode(tokenizer.encode(PROSE)) == PROSE
