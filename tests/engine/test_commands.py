"""The spm_train command and its corpus.txt learn from all of a corpus."""

import os
import shlex

import pytest
import sentencepiece

from explorer.engine import Corpus, Settings
from explorer.engine.formats import open_model, sentencepiece_command, train_sentencepiece
from explorer.engine.formats.commands import sentencepiece_input
from tests.support.model_texts import PROSE

THREADS = f"--num_threads={min(os.cpu_count(), 4)}"  # as in the app: rounding, and so ties, depend on it
CORPORA = {
    "a long line": Corpus.from_text(f"short\n{' '.join(PROSE.split())} ж"),
    "no spaces": Corpus.from_text(f"short\n{''.join(PROSE.split()) * 5}ж"),
    "the reserved character": Corpus.from_text(f"{PROSE}\na bar ▅ ж"),
    "word counts": Corpus.from_counts({"lower": 5, "lowest": 2, "ж": 1}),
}


@pytest.mark.parametrize("algorithm", ["unigram", "bpe"])
@pytest.mark.parametrize("name", CORPORA)
def test_nothing_is_skipped(name, algorithm, tmp_path, monkeypatch):
    corpus = CORPORA[name]
    settings = Settings(algorithm, 600).resolve(table=corpus.is_table)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_bytes(sentencepiece_input(corpus).encode())
    _, *flags = shlex.split(sentencepiece_command(settings, corpus))
    sentencepiece.SentencePieceTrainer.train(" ".join([*flags, "--minloglevel=2", THREADS]))
    pieces = set(open_model("x", (tmp_path / "tokenizer.model").read_bytes()).vocabulary.pieces)
    assert "ж" in pieces  # which occurs only at the end of the awkward line
    assert pieces == set(train_sentencepiece(corpus, settings).vocabulary.pieces)
