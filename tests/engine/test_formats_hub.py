"""The real Hub client against a stand-in Hub on 127.0.0.1."""

import socket

import pytest
from huggingface_hub import constants

from explorer.engine import ExplorerError, load
from explorer.engine.formats import open_hub
from tests.support.hub import stand_in_hub
from tests.support.model_texts import SAMPLES


@pytest.fixture
def requests(monkeypatch, tmp_path):
    with stand_in_hub() as (endpoint, made):
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        yield made


def test_only_the_tokenizer_file_is_downloaded(requests):
    assert open_hub(" old/bert ").tokenize("Hello") == ["hello"]
    downloads = [path for method, path, _ in requests if method == "GET" and "/resolve/" in path]
    assert [path.split("/")[-1] for path in downloads] == ["vocab.txt"]


def test_the_machines_token_is_for_python_callers_only(requests):
    open_hub("old/bert")
    assert {token for *_, token in requests} == {None}
    load("old/bert")
    assert requests[-1][2] == "Bearer made-up"


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("gated/model", "is gated"),
        ("no/such", "no public model named no/such"),
        ("only/weights", "has no tokenizer file"),
        ("very/large", "over the limit"),
        ("broken/hub", "error 500"),
    ],
)
def test_each_refusal_has_its_own_message_and_downloads_nothing(requests, name, problem):
    with pytest.raises(ExplorerError, match=problem):
        open_hub(name)
    assert {method for method, path, _ in requests if "/resolve/" in path} == {"HEAD"}


def test_a_refused_connection_is_called_offline(requests, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(ExplorerError, match="offline"):
            open_hub("old/bert")


def test_offline_only_the_listed_models_come_from_the_cache(requests, monkeypatch):
    online = open_hub("openai-community/gpt2")
    open_hub("old/bert")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert open_hub("openai-community/gpt2").vocabulary.pieces == online.vocabulary.pieces
    assert load("old/bert").vocab_size == 2
    for name in "old/bert", "google-t5/t5-small":
        with pytest.raises(ExplorerError, match="offline"):
            open_hub(name)


@pytest.mark.parametrize(
    "name", ["", "./models", "../a", "/a/b", "a/b/c", "a\\b", "a b", "a/b?c", "é/b", "a" * 200]
)
def test_a_malformed_name_asks_nothing_of_the_hub(requests, name):
    with pytest.raises(ExplorerError, match="not the name of a Hub model"):
        open_hub(name)
    assert requests == []


def test_a_name_is_never_a_path(requests, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    assert load("models/bpe.json").algorithm == "bpe"
    with pytest.raises(ExplorerError, match="no public model"):
        open_hub("models/bpe.json")
