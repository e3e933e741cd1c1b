import pytest

from explorer.engine import Corpus
from explorer.ui import models
from explorer.ui.choices import Choices
from explorer.ui.visit import Visit
from tests.support.app import app_for


@pytest.fixture
def trainings(monkeypatch):
    calls, train_with = [], models.train_with
    monkeypatch.setattr(models, "train_with", lambda *args: calls.append(args[1]) or train_with(*args))
    return calls


def test_a_model_is_trained_once_for_a_corpus_and_its_settings(trainings, prose):
    app = app_for(visit := Visit())
    visit.set_corpus("own", prose)
    visit.choose_corpus("own")
    app.run()
    assert not app.exception
    assert sorted(settings.algorithm for settings in trainings) == ["bpe", "unigram", "wordpiece"]
    for size in 600, 1_000, 600:  # 1,000 is what the automatic size came to
        visit.choices.values["vocab_size"] = size
        app.run()
    visit.set_corpus("own", Corpus(prose.documents))  # the same file, uploaded again
    app.run()
    assert len(trainings) == 6


@pytest.mark.parametrize("values", [{}, {"corpus": "prose", "start.baselines": True}])
def test_the_start_page_needs_no_training(trainings, values):
    app = app_for(Visit(Choices(dict(values)))).run()
    assert any("class='splits" in element.proto.body for element in app.get("html"))
    assert trainings == []
