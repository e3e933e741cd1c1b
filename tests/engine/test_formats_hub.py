"""The real Hub client against a stand-in Hub on 127.0.0.1."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from explorer.engine import ExplorerError, load
from explorer.engine.formats import open_hub
from explorer.engine.limits import LIMITS
from tests.support.model_texts import SAMPLES

VOCAB = b"[UNK]\nhello\n"
FILES = {
    "openai-community/gpt2": {"tokenizer.json": (SAMPLES / "models/bpe.json").read_bytes()},
    "old/bert": {"vocab.txt": VOCAB, "model.safetensors": b"weights"},
    "very/large": {"tokenizer.json": b""},
    "only/weights": {"model.safetensors": b"weights"},
}
REFUSALS = {"gated/model": (401, "GatedRepo"), "broken/hub": (500, "")}


class StandIn(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers["Authorization"]))
        name, _, rest = self.path[1:].partition("/resolve/")
        data = FILES.get(name, {}).get(rest.partition("/")[2])
        missing = (404, "EntryNotFound") if name in FILES else (401, "RepoNotFound")
        status, code = (200, "") if data is not None else REFUSALS.get(name, missing)
        data = data or b""
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", LIMITS.model_bytes + 1 if name == "very/large" else len(data))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def requests(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        yield server.requests
        server.shutdown()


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
