"""A stand-in for the Hugging Face Hub, on 127.0.0.1."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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


@contextmanager
def stand_in_hub():
    """Yields its address, and a list that gains the method, path and token of each request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.shutdown()
