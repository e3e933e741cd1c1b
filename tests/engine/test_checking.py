"""Faulty trainers, written without the engine, must each get the right diagnosis."""

import base64
import json
import pickle
import random
from collections import Counter, OrderedDict, defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import regex
from tokenizers import ByteLevelBPETokenizer, Tokenizer, models, pre_tokenizers, trainers

from explorer.cli import main
from explorer.engine import Checker, Corpus, ExplorerError, check, check_encoding, train
from explorer.engine.checking import read_merges
from explorer.engine.checking.examples import example_merges
from explorer.engine.plain import bpe
from explorer.engine.text.units import Notation
from explorer.ui import snapshots
from tests.support import student_bpe as student
from tests.support.student_bpe import END, GPT2, GPT4, GPT4O, greatest, words_of

PROSE = (Path(__file__).parents[2] / "sample_models/texts/prose.txt").read_text("utf-8")
ODDS = "Hmmmm.... banana 2024, 20245!\n\n  \nзамок 村庄 ééé Who'S there? <<->>\n"
TEXT = (PROSE[:1_500] + ODDS).replace(". ", f".{END}", 6) + ODDS * 2 + f"ab{END}ab" * 4
STEPS = 150
spelled = Notation.BYTES.spell


@cache
def right():
    return student.cs336(TEXT, STEPS)


@pytest.fixture(scope="module")
def checker():
    return Checker(Corpus.from_text(TEXT))


def on_words(words):
    return student.train(words, STEPS, greatest)


def with_tie(pick):
    return student.cs336(TEXT, STEPS, tie=pick)


def by(choose, key):
    return lambda tied, ids: choose(tied, key=lambda pair: [key(token, ids) for token in pair])


FAULTS = {
    "first": (lambda: with_tie(student.first), "ties", "occurs first"),
    "last": (lambda: with_tie(lambda tied, ids: tied[-1]), "ties", "met last"),
    "smallest": (lambda: with_tie(lambda tied, ids: min(tied)), "ties", "smallest in byte order"),
    "greatest ids": (lambda: with_tie(by(max, lambda token, ids: ids[token])), "ties", "greatest ids"),
    "smallest ids": (lambda: with_tie(by(min, lambda token, ids: ids[token])), "ties", "byte's value"),
    "joined": (lambda: with_tie(lambda tied, ids: max(tied, key=b"".join)), "ties", "are joined"),
    "smallest joined": (lambda: with_tie(lambda tied, ids: min(tied, key=b"".join)), "ties", "smallest once"),
    "oldest": (
        lambda: student.cs336(TEXT, STEPS, tie=student.first, update=student.update_in_place),
        "ties",
        "entered the table",
    ),
    "negated": (lambda: with_tie(by(min, lambda token, _: [-b for b in token])), "ties", "longer ones"),
    "spelling": (lambda: with_tie(by(max, lambda token, _: spelled(token))), "ties", "GPT-2's spelling"),
    "decoded": (lambda: with_tie(by(max, lambda t, _: t.decode(errors="replace"))), "ties", "decoded text"),
    "random": (lambda: with_tie(lambda tied, _: random.Random(1).choice(tied)), "ties", "no rule that we"),
    "distinct": (lambda: on_words(dict.fromkeys(words_of(TEXT, GPT2, END), 1)), "word-counts", "counts once"),
    "unsplit": (lambda: on_words(words_of(TEXT, None, END)), "across-words", "across"),
    "overlap": (lambda: student.cs336(TEXT, STEPS, pairs_in=student.without_overlap), "overlaps", "a a a"),
    "set": (
        lambda: student.cs336(TEXT, STEPS, pairs_in=lambda word: list(dict.fromkeys(pairwise(word)))),
        "once-a-word",
        "banana",
    ),
    "stale": (lambda: student.cs336(TEXT, STEPS, update=student.never_recount), "stale-counts", "the start"),
    "add": (lambda: student.cs336(TEXT, STEPS, update=student.only_add_new_pairs), "stale-counts", "keep"),
    "lower": (
        lambda: student.cs336(TEXT, STEPS, update=student.only_subtract),
        "stale-counts",
        "never added",
    ),
    "gpt4": (lambda: on_words(words_of(TEXT, GPT4, END)), "pattern", "GPT-4's"),
    "gpt4o": (lambda: on_words(words_of(TEXT, GPT4O, END)), "pattern", "GPT-4o's"),
    "split": (lambda: on_words(words_of(TEXT, r"\S+", END)), "pattern", "text.split()"),
    "special": (lambda: on_words(words_of(TEXT, GPT2)), "special-tokens", "plain text"),
    "deleted": (lambda: on_words(words_of(TEXT.replace(END, ""), GPT2)), "special-tokens", "deleted"),
    "unescaped": (
        lambda: on_words(word for part in regex.split(END, TEXT) for word in words_of(part, GPT2)),
        "special-tokens",
        "regular expression",
    ),
    "lines": (
        lambda: on_words(word for line in TEXT.splitlines(True) for word in words_of(line, GPT2, END)),
        "lines",
        "crosses a line end",
    ),
    "stripped lines": (
        lambda: on_words(word for line in TEXT.splitlines() for word in words_of(line, GPT2, END)),
        "lines",
        "line ends are lost",
    ),
    "space": (
        lambda: on_words(
            word for part in TEXT.split(END) if part for word in words_of(" " + part.removeprefix(" "), GPT2)
        ),
        "leading-space",
        "before each text",
    ),
    "windows": (lambda: student.cs336(TEXT.replace("\n", "\r\n"), STEPS), "line-ends", "Windows"),
    "case": (lambda: student.cs336(TEXT.lower(), STEPS), "lower-case", "Capitals"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_faulty_trainer_is_diagnosed(fault, checker):
    trainer, kind, words = FAULTS[fault]
    merges = trainer()
    step = next(step for step, (a, b) in enumerate(zip(merges, right(), strict=False)) if a != b)
    report = checker.check(merges)
    assert (report.ok, report.convention, report.step) == (False, "cs336", step + 1)
    assert [(each.kind, words in each.detail) for each in report.mistakes] == [(kind, True)]

    corpus = Counter(map(student.spell, words_of(TEXT, GPT2, END)))
    for pair in merges[:step]:
        corpus = {student.merged(word, pair): times for word, times in corpus.items()}
    counts = student.count(corpus)
    assert report.expected == (*right()[step], counts[right()[step]])
    assert report.found == (*merges[step], counts[merges[step]])


def test_what_is_right_in_one_course_is_diagnosed_in_another(checker):
    def details(merges, convention):
        report = check(checker.corpus, merges, convention=convention)
        return " ".join(each.detail for each in report.mistakes)

    by_hugging_faces_ids = with_tie(
        by(min, lambda token, ids: (len(token) > 1 and ids[token], spelled(token)))
    )
    assert "numbered as Hugging Face does" in details(by_hugging_faces_ids, "cs336")
    split_off = student.train(words_of(TEXT, GPT4, END), STEPS)
    assert details(split_off, "minbpe-regex") == f"The text is split at {END}."
    own = "minbpe v1\n ?\\w+\n0\n" + id_lines(student.minbpe(TEXT, STEPS, r" ?\w+"), "{} {}")
    assert checker.check(own).ok
    assert details(own, "minbpe-regex") == "The text is cut with the file's own pattern."


def test_two_mistakes_and_a_tie_rule_are_found_together(checker):
    merges = student.train(words_of(TEXT, GPT2), STEPS, pairs_in=student.without_overlap)
    report = check(checker.corpus, merges, convention="cs336")
    assert [each.kind for each in report.mistakes] == ["special-tokens", "overlaps", "ties"]


def test_the_form_of_a_list_outweighs_a_simpler_story_from_another_course(prose, checker):
    """GPT-2's words with the first of a tie are also one mistake from minbpe, which agrees for longer."""
    report = check(prose, example_merges(prose))
    assert (report.convention, [each.kind for each in report.mistakes]) == ("cs336", ["ties"])
    report = checker.check(student.train(words_of(TEXT, GPT2), STEPS))
    assert (report.convention, [each.kind for each in report.mistakes]) == (
        "cs336",
        ["special-tokens", "ties"],
    )


def test_no_mistake_is_named_unless_it_gives_the_whole_list(checker):
    report = checker.check([*with_tie(student.first)[:-1], (b"q", b"q")])
    assert (report.ok, report.mistakes) == (False, ())
    assert "None of the usual mistakes" in str(report)
    unmade = checker.check([*right()[:4], (b"xyz", b"e")])
    assert (unmade.step, unmade.unmade, unmade.found.count) == (5, b"xyz", 0)


def test_one_damaged_token_does_not_change_how_the_others_are_read(checker):
    merges = [(spelled(a), spelled(b)) for a, b in right()]
    assert checker.check([*merges[:20], ("村 ", "e"), *merges[21:]]).step == 21


def test_the_convention_is_found(checker):
    basic, with_regex = student.minbpe(TEXT, 60), student.minbpe(TEXT, STEPS, GPT4)
    for merges, key in (right(), "cs336"), (basic, "minbpe-basic"), (with_regex, "minbpe-regex"):
        report = checker.check(merges)
        assert (report.ok, report.step, report.convention) == (True, None, key)
    assert "Under CS336, it is wrong from merge" in str(checker.check(with_regex))
    assert not check(checker.corpus, with_regex, convention="cs336").ok
    assert check(checker.corpus, with_tie(student.first), preset="gpt2", ties="first").ok
    wrong = checker.check(student.id_pairs(student.minbpe(TEXT, STEPS, GPT4, tie=greatest)))
    assert (wrong.convention, [each.kind for each in wrong.mistakes]) == ("minbpe-regex", ["ties"])


def test_the_textbook_example():
    counts = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
    assert check(Corpus.from_counts(counts), bpe.train(counts, 20)[1]).convention == "textbook"
    report = check(Corpus.from_counts(counts), bpe.train(counts, 20, ties="greatest")[1])
    assert (report.step, "greatest" in report.mistakes[0].detail) == (1, True)


def test_a_list_of_the_wrong_length(checker):
    assert check(checker.corpus, right(), vocab_size=257 + STEPS).ok
    short, long = (check(checker.corpus, right(), vocab_size=size + STEPS) for size in (258, 256))
    assert (short.step, short.found, long.step, long.expected) == (STEPS + 1, None, STEPS, None)
    tiny = Corpus.from_text("ab ab")
    assert check(tiny, [(b"a", b"b"), (b" ", b"ab")], vocab_size=500).ok
    assert "no pair is left" in check(tiny, [(b"a", b"b"), (b" ", b"ab"), (b"x", b"y")]).reason


def test_tokens_may_be_longer_than_training_allows_by_default():
    text = "".join(map(chr, range(0x400, 0x500)))
    assert check(Corpus.from_text(text), student.minbpe(text, 600)).ok


@pytest.mark.parametrize("source", ["file", "text", "prefix"])
def test_hugging_faces_own_files_are_right(source, tmp_path):
    (path := tmp_path / "corpus.txt").write_bytes(TEXT.replace("\n", "\r\n").encode())
    theirs = Tokenizer(models.BPE())
    theirs.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=source == "prefix")
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=[END], show_progress=False)
    theirs.train_from_iterator([TEXT], trainer) if source == "text" else theirs.train([str(path)], trainer)
    theirs.save(str(tmp_path / "tokenizer.json"))
    report = check(Corpus.from_files(path), tmp_path / "tokenizer.json", vocab_size=300)
    assert (report.ok, report.convention) == (True, "hugging-face")
    text = "The banana, 2024."
    assert check_encoding(text, tmp_path / "tokenizer.json", theirs.encode(text).ids).ok


@pytest.mark.parametrize("mode", ["text", "binary"])
def test_the_corpus_is_read_as_the_program_read_it(mode, tmp_path):
    text = "\ufeff" + ODDS.replace("\n", "\r\n") * 2 + "a\rb\nc"
    (path := tmp_path / "corpus.txt").write_bytes(text.encode())
    merges = student.cs336(text if mode == "binary" else path.read_text("utf-8"), 999)
    report = check(Corpus.from_files(path), merges)
    assert report.ok
    assert f"{mode} mode" in report.notes[0]
    assert "mark was kept" in report.notes[1]


def as_json(merges, spell):
    return json.dumps([list(map(spell, pair)) for pair in merges])


def id_lines(merges, form):
    return "".join(form.format(*pair, id) + "\n" for pair, id in student.id_pairs(merges).items())


FORMS = {
    "repr": repr,
    "assigned": lambda merges: "merges = [\n" + "".join(f"    {pair},\n" for pair in merges) + "]",
    "with vocab": lambda merges: repr(({0: b"\0"}, merges)),
    "fenced": lambda merges: f"```python\n{merges}\n```\n",
    "tuples": lambda merges: "\n".join(map(repr, merges)),
    "literals": lambda merges: "\n".join(f"{a!r} {b!r}" for a, b in merges),
    "merges.txt": lambda merges: "".join(f"{spelled(a)} {spelled(b)}\n" for a, b in merges),
    "header": lambda merges: "#version: 0.2\n" + FORMS["merges.txt"](merges),
    "json": lambda merges: as_json(merges, spelled),
    "json lines": lambda merges: json.dumps({"merges": FORMS["merges.txt"](merges).splitlines()}),
    "latin-1": lambda merges: as_json(merges, lambda token: token.decode("latin-1")),
    "byte lists": lambda merges: as_json(merges, list),
    "json repr": lambda merges: as_json(merges, repr),
    "base64": lambda merges: as_json(merges, lambda token: base64.b64encode(token).decode()),
    "hex": lambda merges: "".join(f"{a.hex()} {b.hex()}\n" for a, b in merges),
    "dict": lambda merges: repr(student.id_pairs(merges)),
    "json dict": lambda merges: json.dumps({str(pair): id for pair, id in student.id_pairs(merges).items()}),
    "ids": lambda merges: id_lines(merges, "{} {}"),
    "log": lambda merges: id_lines(merges, "merge 1/9: ({}, {}) -> {} (b'e ') had 7 occurrences"),
    "minbpe": lambda merges: f"minbpe v1\n{GPT4}\n1\n{END} 999\n" + id_lines(merges, "{} {}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_merges_however_it_is_saved(form, tmp_path):
    text = FORMS[form](right())
    assert list(read_merges(text).pairs) == right()
    for encoding, newline in ("utf-8-sig", "\r\n"), ("utf-16", "\n"):
        (tmp_path / "merges").write_text(text, encoding, newline=newline)
        assert list(read_merges(tmp_path / "merges").pairs) == right()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps([(b"a", b"b")]), "is a pickle"),
        (b"[(b'a', __import__('os').mkdir('run'))]", "plain values"),
        (b"[(b'a', b'b'), (b'ab',", "cut short"),
        (b"[(b'a', b'b'), ...]", "ellipsis"),
        (b"", "holds 0 merges"),
        (b'{"a": 0, "b": 1}', "may be a vocabulary"),
        (b"  t\nh e\n", "cannot be written as itself"),
        (b"[(104, 300)]", "uses the id 300"),
        (repr([(97, 97), *((id, id) for id in range(256, 320))]).encode(), "too long"),
        (b'{"model": {"type": "Unigram"}}', "not a BPE"),
        ("▁ t\nh e".encode(), "SentencePiece"),
        (b"[" * 5_000, "not one merge"),
        (b"\xe9 a", "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_list_is_refused_with_the_cause(content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("merges").write_bytes(content)
    with pytest.raises(ExplorerError, match=message):
        read_merges("merges")
    assert not Path("run").exists()


SENTENCE = f"The bananas hastened there, and the other thereafter 2024.{END}Hmmmm,\n  村 interesting"


def encoded(words, split):
    return [token for word in words for token in ([word.encode()] if word == END else split(word))]


def by_rank(word):
    word = student.spell(word)
    for pair in right():
        word = student.merged(word, pair)
    return word


def in_order(pick):
    def split(word):
        word = list(student.spell(word))
        while places := [at for at, pair in enumerate(pairwise(word)) if pair in right()]:
            at = pick(places, key=lambda at: right().index((word[at], word[at + 1])))
            word[at : at + 2] = [word[at] + word[at + 1]]
        return word

    return split


def one_pass(word):
    tokens = []
    for byte in student.spell(word):
        if tokens and (tokens[-1], byte) in right():
            tokens[-1] += byte
        else:
            tokens.append(byte)
    return tokens


def each_merge_once(word):
    word = list(student.spell(word))
    for pair in right():
        if pair in (pairs := list(pairwise(word))):
            at = pairs.index(pair)
            word[at : at + 2] = [b"".join(pair)]
    return word


def longest(word):
    tokens = sorted((a + b for a, b in right()), key=len, reverse=True)
    return regex.findall(b"(?s)" + b"|".join(map(regex.escape, tokens)) + b"|.", word.encode())


WORDS = regex.findall(regex.escape(END) + "|" + GPT2.replace("[^", "[^<"), SENTENCE)


@pytest.mark.parametrize(
    ("tokens", "kind"),
    [
        (lambda: encoded(WORDS, longest), "longest-match"),
        (lambda: encoded(WORDS, in_order(lambda places, key: places[0])), "leftmost"),
        (lambda: encoded(WORDS, in_order(max)), "highest-rank"),
        (lambda: encoded(WORDS, one_pass), "one-pass"),
        (lambda: encoded(WORDS, each_merge_once), "once-a-word"),
        (lambda: encoded(regex.split(f"({regex.escape(END)})", SENTENCE), by_rank), "across-words"),
        (lambda: encoded(regex.findall(GPT2, SENTENCE), by_rank), "special-tokens"),
        (lambda: encoded(SENTENCE.replace(END, f" {END} ").split(), by_rank), "pattern"),
    ],
)
def test_each_faulty_encoder_is_diagnosed(tokens, kind):
    tokens, done = tokens(), 0
    for position, word in enumerate(WORDS, 1):  # noqa: B007
        if tokens[done : done + len(split := encoded([word], by_rank))] != split:
            break
        done += len(split)
    numbering = [*(bytes([byte]) for byte in range(256)), END.encode(), *(a + b for a, b in right())]
    report = check_encoding(SENTENCE, right(), list(map(numbering.index, tokens)))
    assert (report.position, report.word, list(report.expected)) == (position, word, split)
    assert [each.kind for each in report.mistakes] == [kind]


def test_a_right_encoder_passes_in_any_numbering():
    tokens = encoded(WORDS, by_rank)
    vocab = dict(enumerate(sorted({*tokens, *(bytes([byte]) for byte in range(256))}), 7))
    ids = [next(id for id in vocab if vocab[id] == token) for token in tokens]
    assert check_encoding(SENTENCE, right(), tokens).ok
    assert check_encoding(SENTENCE, right(), str(ids), vocab).ok
    assert "do not spell the text" in check_encoding(SENTENCE, right(), ids).reason
    assert check_encoding(SENTENCE, right(), [*tokens, b"x"]).position == len(WORDS) + 1
    ours = train(Corpus.from_text(TEXT), "bpe", 400, convention="minbpe-basic").tokenizer
    assert check_encoding(SENTENCE, ours, ours.encode(SENTENCE)).convention == "minbpe-basic"


def test_the_command_marks_a_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_bytes(TEXT.encode())
    for name, content in {"a": repr(right()), "b": repr(with_tie(student.first)), "c": "\x1b[2J"}.items():
        Path("class", name).mkdir(parents=True)
        Path("class", name, "merges.txt").write_text(content)
        Path("class", name, "vocab.json").write_text("{}")
    Path("class/d").mkdir()

    def run(*arguments):
        return main(["check", "corpus.txt", "--merges", *arguments]), capsys.readouterr()

    assert run("class/a/merges.txt")[0] == 0
    status, printed = run("class/b/merges.txt")
    assert (status, "Another tie rule" in printed.out) == (1, True)
    status, printed = run("class", "--json")
    results = [json.loads(line)["result"] for line in printed.out.splitlines()]
    assert (status, results) == (2, ["right", "wrong", "could not be read", "could not be read"])
    assert printed.err == "1 right, 1 wrong, 2 could not be read.\n"
    assert main(["check", "missing.txt", "--merges", "class"]) == 2

    Path("corpus.txt").write_bytes(b"the\r\nbanana")
    Path("ids.txt").write_text(repr(encoded(["the", "\r", "\n", "banana"], by_rank)))
    assert run("class/a/merges.txt", "--ids", "ids.txt")[0] == 0


def test_a_line_of_many_id_pairs_is_never_taken_for_its_first_merge(checker):
    ids = {bytes([byte]): byte for byte in range(256)} | {a + b: id for id, (a, b) in enumerate(right(), 256)}
    merges = {(ids[a], ids[b]): ids[a + b] for a, b in right()}
    for printed in OrderedDict(merges), defaultdict(int, merges):
        assert read_merges(f"{printed}\n").pairs == tuple(right())
    for damaged in f"{merges}"[:200], f"My merges are {list(merges)}":
        with pytest.raises(ExplorerError, match="not one merge"):
            checker.check(damaged + "\n")


def test_tokens_decoded_with_an_error_handler_are_read_or_refused(checker):
    def decoded(errors):
        return json.dumps([[half.decode(errors=errors) for half in pair] for pair in right()])

    assert checker.check(decoded("surrogateescape")).ok
    assert checker.check(decoded("backslashreplace")).ok
    with pytest.raises(ExplorerError, match="lost bytes"):
        checker.check(decoded("replace"))


def trained_by_hugging_face(**options):
    theirs = ByteLevelBPETokenizer(**options)
    theirs.train_from_iterator([PROSE[:2_000]], 320, special_tokens=["<s>", END], show_progress=False)
    return theirs, json.loads(theirs.to_str())


def test_ids_must_follow_the_vocabulary_that_came_with_the_merges():
    _, document = trained_by_hugging_face()
    assert not check_encoding("zq", document, list(b"zq")).ok
    merges, vocab = [(b"a", b"b")], {byte: bytes([byte]) for byte in range(256)}
    vocab |= {256: END.encode(), 257: b"ab"}
    assert check_encoding("ab", (vocab, merges), [257]).ok
    assert not check_encoding("ab", (vocab, merges), [256]).ok
    assert check_encoding(f"ab{END}", {(97, 98): 256}, [256, 257]).ok


@pytest.mark.parametrize("text", [f"the{END}cat <s> sat<s><s>on", "<s>the", " the\n"])
def test_a_prefix_space_goes_after_each_special_token(text):
    theirs, document = trained_by_hugging_face(add_prefix_space=True)
    assert check_encoding(text, document, theirs.encode(text).ids).ok


def test_a_report_says_what_it_could_not_know(tmp_path):
    _, document = trained_by_hugging_face()
    hugging_face = Checker(Corpus.from_text(PROSE[:2_000]), convention="hugging-face", vocab_size=320)
    assert hugging_face.check(document).ok
    assert "Special tokens count" in str(hugging_face.check(document["model"]["merges"]))

    (tmp_path / "corpus.txt").write_text("chapter 1\nchapter 2\nverse 3\nverse 14\nline 5\n")
    corpus = Corpus.from_files(tmp_path / "corpus.txt")
    assert corpus.summary in str(check(corpus, [(b"x", b"y")], convention="cs336"))


def test_an_open_file_is_read_as_its_text(checker, tmp_path):
    lines = ["#version: 0.2", *(f"{spelled(a)} {spelled(b)}" for a, b in right())]
    (tmp_path / "merges.txt").write_text("\n".join(lines), "utf-8-sig")
    with (tmp_path / "merges.txt").open(encoding="utf-8") as file:
        assert checker.check(file).ok


LOOKALIKES = {
    "counts": "low 5\nlower 2\nnewest 6\nwidest 3\nslowest 14\n",
    "html": f"<!DOCTYPE html>\r\n<html><body><p>{PROSE[:600]}</p></body></html>",
    "records": "".join(json.dumps({"text": line}) + "\n" for line in PROSE[:900].split(". ")),
}


@pytest.mark.parametrize("text", LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_corpus_that_looks_like_another_format_is_also_tried_as_plain_text(text, tmp_path):
    (path := tmp_path / "corpus.txt").write_bytes(text.encode())
    corpus = Corpus.from_files(path)
    shared = Corpus(snapshots.documents_from_bytes(snapshots.corpus_to_bytes(corpus)))
    for each in corpus, shared:
        report = check(each, student.cs336(text, 20), convention="cs336")
        assert report.ok and "read as plain text" in report.notes[0]
    wrong = check(corpus, student.cs336(text, 20, tie=student.first), convention="cs336")
    assert [mistake.kind for mistake in wrong.mistakes] == ["ties"]
    parsed = train(corpus, "bpe", 270, convention="cs336").merges
    assert check(corpus, [(merge.left, merge.right) for merge in parsed], convention="cs336").ok
    assert check_encoding(corpus, [(b"\x01", b"\x02")], list(text.encode())).ok


def test_a_list_that_stops_early_is_called_too_short():
    report = check(Corpus.from_text(TEXT), right()[:30], convention="cs336", vocab_size=300)
    assert (report.step, report.headline) == (31, "Too short, under CS336: it stops after 30 right merges.")
