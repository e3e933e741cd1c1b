import io
import json
import os
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest

from explorer.cli import main
from explorer.engine import Corpus, Settings, load, train
from explorer.engine.formats import reproduce_command
from tests.support.model_texts import PROSE, SAMPLES

BPE = str(SAMPLES / "models/bpe.json")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds book.txt and table.txt."""
    monkeypatch.chdir(tmp_path)
    Path("book.txt").write_text(PROSE, "utf-8")
    Path("table.txt").write_text("low 5\nlower 2\nnewest 6\nwidest 3\n")

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_train_then_encode(run, prose):
    status, out, err = run(
        "train", "book.txt", "--algorithm", "bpe", "--vocab-size", "500", "--output", "m.json"
    )
    assert (status, out, err.count("\n")) == (0, "", 2)
    assert err.startswith("Read book.txt as plain text in UTF-8.\n")
    assert "500 tokens" in err
    expected = train(prose, "bpe", 500).tokenizer
    assert json.loads(run("encode", "m.json", "book.txt", "--ids")[1]) == expected.encode(PROSE)
    assert json.loads(run("encode", "m.json", stdin="Café 🦜\n".encode())[1]) == expected.tokenize(
        "Café 🦜\n"
    )


def test_an_early_stop_is_reported(run):
    status, _, err = run("train", "table.txt", "--vocab-size", "5000")
    assert status == 0
    assert err.splitlines()[2].startswith("Training stopped at")


def test_every_setting_is_a_flag(run):
    usage = run("train", "--help")[1]
    assert [
        field.name for field in fields(Settings) if f"--{field.name.replace('_', '-')}" not in usage
    ] == []


@pytest.mark.parametrize(
    ("file", "algorithm", "options"),
    [
        ("table.txt", "unigram", {}),
        ("table.txt", "unigram", {"preset": "sentencepiece", "token_cost": 100}),
        ("book.txt", "unigram", {"seed_size": 900, "prune_share": 0.5, "em_passes": 1, "token_cost": 0}),
        ("book.txt", "wordpiece", {"rule": "likelihood", "lowercase": True, "strip_accents": True}),
        ("book.txt", "bpe", {"byte_fallback": False, "coverage": 0.99, "normalization": "NFKC"}),
        (
            "book.txt",
            "bpe",
            {"preset": "gpt4o", "split_digits": True, "min_pair_count": 3, "max_piece_length": 5},
        ),
        ("book.txt", "bpe", {"special_tokens": ["<pad>", "--x", "$it's"]}),
    ],
)
def test_the_reproducing_command_writes_the_same_file(run, file, algorithm, options):
    name = Path(file).rename(f"-my {file}").name
    trained = train(Corpus.from_files(name), algorithm, **options)
    trained.tokenizer.save("expected.json")
    program, *arguments = shlex.split(reproduce_command(trained.settings, [name], encoding="utf-8"))
    assert (program, run(*arguments)[0]) == ("tokenizer-explorer", 0)
    assert json.loads(Path("tokenizer.json").read_bytes()) == json.loads(Path("expected.json").read_bytes())


def test_encode_reads_files_as_train_does(run):
    Path("windows.txt").write_bytes("low 5\r\nnewest 6\r\n".encode("utf-16"))
    Path("rows.csv").write_text("id,text\n1,low 5\n2,newest 6\n")
    expected = load(BPE).tokenize("low 5\nnewest 6\n")
    assert json.loads(run("encode", BPE, "windows.txt")[1]) == expected
    assert (
        "".join(json.loads(run("encode", BPE, "rows.csv", "--column", "text")[1])).split()
        == "".join(expected).split()
    )
    assert run("encode", BPE) == (0, "[]\n", "")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("train missing.txt", "Cannot read missing.txt"),
        ("train book.txt --vocab-size 10", "needs at least"),
        ("train book.txt --vocab-size many", "invalid int value"),
        ("train book.txt --algorithm unigram --preset gpt2", "no Unigram preset"),
        (
            "train book.txt --preset gpt2 --output x.model",
            "only BPE or Unigram with the sentencepiece preset",
        ),
        ("train book.txt --algorithm wordpiece --output book.txt", "part of the corpus"),
        ("train book.txt --output no/folder.json", "folder that exists"),
        ("train book.txt --encoding klingon", "no text encoding"),
        ("train missing.txt --output no/folder.json", "folder that exists"),
        ("train .", "in a folder of the corpus"),
        ("train book.txt --column text", "No file has a field"),
        ("encode book.txt", "not a WordPiece vocab.txt"),
        ("encode missing.json", "Cannot read missing.json"),
        ("--port 99999", "no port"),
        ("serve", "invalid choice"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, arguments, problem):
    Path("tokenizer.json").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(*arguments.split())
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert problem in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_standard_input_with_several_fields(run):
    records = [{"id": "x y", "ask": line, "reply": line.upper()} for line in PROSE.splitlines() if line]
    piped = "".join(json.dumps(record) + "\n" for record in records).encode()
    assert "fields with --column ('id', 'ask', 'reply'" in run("train", "-", stdin=piped)[2]
    status, _, err = run("train", "-", "--column", "ask", "--column", "reply", stdin=piped)
    assert status == 0
    assert "as JSON Lines in UTF-8, fields 'ask', 'reply'" in err and "left out the field 'id'" in err
    texts = [text for record in records for text in (record["ask"], record["reply"])]
    expected = train(Corpus.from_texts(texts), "bpe").tokenizer
    assert load("tokenizer.json").vocabulary.pieces == expected.vocabulary.pieces


def test_lines_as_texts(run):
    assert run("train", "book.txt", "--lines")[0] == 0
    expected = train(Corpus.from_texts(PROSE.split("\n")), "bpe").tokenizer
    assert load("tokenizer.json").vocabulary.pieces == expected.vocabulary.pieces


@pytest.mark.parametrize("text", ['{"text": "low"}\n', "<html>low</html>", " \n"])
def test_piped_text_is_encoded_as_it_is(run, text):
    assert json.loads(run("encode", BPE, "--ids", stdin=text.encode())[1]) == load(BPE).encode(text)


def test_no_command_serves_the_app(run, monkeypatch):
    calls = []
    monkeypatch.setitem(
        sys.modules, "explorer.ui.server", SimpleNamespace(serve=lambda *args: calls.append(args))
    )
    run()
    run("--host", "localhost", "--port", "9000", "--base-path", "tools")
    assert calls == [("127.0.0.1", 8501, ""), ("localhost", 9000, "tools")]


def test_output_is_utf8_on_any_console(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "explorer", "encode", BPE]
    answer = subprocess.run(command, input=b"the", capture_output=True, cwd=SAMPLES.parent)
    assert answer.stdout.decode() == '["▁the"]\n'


def test_a_temperature_leaves_the_default_preset_alone(run):
    Path("table.txt").write_text("low 500000\nlower 200000\nnewest 600000\n")
    status, _, err = run("train", "table.txt", "book.txt", "--temperature", "2", "--output", "m.model")
    assert status == 0 and "sentencepiece preset" in err


@pytest.mark.parametrize(("value", "said"), [("1,000", "over 1,000 distinct words"), ("1k", "whole number")])
def test_a_limit_may_have_commas_and_a_bad_one_is_named(value, said, tmp_path):
    (tmp_path / "text.txt").write_text(" ".join(map(str, range(10_000))))
    command = [
        sys.executable,
        "-m",
        "explorer",
        "train",
        tmp_path / "text.txt",
        "--output",
        tmp_path / "t.json",
    ]
    env = os.environ | {"TOKENIZER_EXPLORER_DISTINCT_WORDS": value}
    error = subprocess.run(command, env=env, capture_output=True, text=True).stderr
    assert said in error
    assert "Traceback" not in error


def test_an_unknown_flag_points_to_the_help_of_its_command(capsys):
    with pytest.raises(SystemExit):
        main(["train", "corpus.txt", "--vocab_size", "500"])
    assert "--vocab_size 500. See tokenizer-explorer train --help." in capsys.readouterr().err


INTERRUPTED_IMPORT = """
import runpy, sys

class Interrupting:
    def find_spec(self, name, *_):
        if name == "numpy":
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupting())
runpy.run_module("explorer", run_name="__main__")
"""


def test_ctrl_c_while_the_command_starts_gives_no_traceback():
    ended = subprocess.run(
        [sys.executable, "-c", INTERRUPTED_IMPORT], capture_output=True, cwd=SAMPLES.parent
    )
    assert (ended.returncode, ended.stderr) == (130, b"")
