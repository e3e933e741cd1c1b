import gzip
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.text.reading.options import WHOLE_FILE, Ambiguous
from explorer.engine.text.reading.summary import reading_summary
from tests.support.reading import read, read_document, saved

LANGUAGES = Path(__file__).parents[2] / "sample_models" / "texts" / "languages"
SENTENCES = [
    "The café was low, and lower still.",
    '"No," said the newest; it was wide.',
    "Nothing more came.",
]
TEXT = "".join(sentence + "\n" for sentence in SENTENCES)
COUNTS = {"low": 5, "lower": 2, "café": 6}


@pytest.mark.parametrize(
    ("language", "encoding"),
    [("hindi", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")]
    + [("english", "utf-16-le"), ("english", "utf-16-be"), ("german", "cp1252"), ("spanish", "latin-1")]
    + [("russian", "cp1251"), ("greek", "cp1253"), ("turkish", "cp1254"), ("arabic", "cp1256")]
    + [("chinese", "gbk"), ("japanese", "shift_jis"), ("korean", "euc-kr"), ("thai", "cp874")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(language, encoding, end):
    text = (LANGUAGES / f"{language}.txt").read_text(encoding="utf-8")
    assert read_document("BOOK.Dat", text.replace("\n", end).encode(encoding)).text == text


@pytest.mark.parametrize("path", sorted(LANGUAGES.glob("*.txt")), ids=lambda path: path.stem)
@pytest.mark.parametrize("noise", [b"\xff", b"\x92", b"\xd0", b"\xe2\x82"])
def test_a_few_bad_bytes_do_not_change_the_encoding(path, noise):
    lines = ["“Quoted” — twice.", *path.read_text(encoding="utf-8").split("\n")]
    before, after = "\n".join(lines[:5]), "\n" + "\n".join(lines[5:])
    document = read_document("a.txt", before.encode() + noise + after.encode() + noise + b".")
    assert (document.text, document.encoding) == (f"{before}\ufffd{after}\ufffd.", "utf-8")
    assert "replaced 2 invalid byte sequences" in reading_summary([document])


def test_a_replacement_character_in_the_file_is_not_counted():
    assert read("a \ufffd b").reading.replaced == 0


def test_a_file_in_two_encodings_is_asked_about():
    text = (LANGUAGES / "russian.txt").read_text(encoding="utf-8")
    data = text.encode() + text[:300].encode("cp1251")
    with pytest.raises(Ambiguous, match="partly UTF-8") as asked:
        read_document("a.txt", data)
    assert asked.value.option == "encoding"
    assert read_document("a.txt", data, encoding="utf-8").text.startswith(text)


def test_a_question_names_the_control_of_each_interface():
    with pytest.raises(Ambiguous, match="option kind") as asked:
        read("Apollo 11")
    assert asked.value.naming("Read as", list_choices=False).endswith("Say which it is with Read as.")


def test_lines_as_texts_of_their_own():
    document = read("One two.\r\n\r\nThree.", lines=True)
    assert (document.texts, document.text) == (["One two.", "", "Three."], "One two.\n\nThree.")
    assert read("One two.\nThree.\n").texts == ["One two.\nThree.\n"]


def test_a_file_cut_within_a_character():
    assert read_document("a.txt", (TEXT + "語").encode()[:-1]).text == TEXT + "\ufffd"


def test_control_characters_stay_in_their_line():
    line = "a\0b \x1b[31mc\u2028d\x85e\x0cf\n"
    assert read(TEXT * 10 + line).text == TEXT * 10 + line
    assert read(line, encoding="utf-8").text == line


def test_a_named_encoding_wins():
    document = read("é and è", encoding="latin-1")
    assert (document.text, document.encoding) == ("Ã© and Ã¨", "latin-1")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b"\xef\xbb\xbf", {}, "is empty"),
        (" \r\n\t\u3000".encode(), {}, "only blank space"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "is a picture, not text"),
        (bytes(range(256)) * 9, {}, "looks like a binary file"),
        (b"caf\xe9 au lait", {"encoding": "ascii"}, "not valid ascii"),
        *[(b"a", {"encoding": name}, "no text encoding") for name in ("klingon", "zip", "punycode", "\0")],
        (b"a", {"kind": "table"}, "no kind"),
        (b"Just prose.", {"kind": "counts"}, r"a\.txt: The table has no rows"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ExplorerError, match=message):
        read_document("a.txt", data, **options)


def test_preview():
    assert read("語" * 50).preview(3) == "語語語…"
    assert read("語" * 3).preview(3) == "語語語"
    assert read("low: 5\nnew: 2").preview() == "low 5\nnew 2"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "low 5\nlower 2\ncafé 6\n"),
        ("a", "      5 low\n      2 lower\n      6 café\n"),
        ("a.txt", "```\nlow: 5\nlower: 2\ncafé: 6\n```"),
        ("a.CSV", "Word counts;\n;\nWort;Anzahl\nlow;5\nlower;2\ncafé;6\n"),
        ("a.csv", "rank,word,count,remarks\n1,low,5,seen often\n2,lower,2,\n3,café,6,a loan word\n"),
        ("a.tsv", "\tword\tfreq\n0\tlow\t5\n1\tlower\t2\n2\tcafé\t6\n"),
        ("a.json", json.dumps(COUNTS)),
        ("a.txt", json.dumps(COUNTS, indent=2)),
        ("a.jsonl", "\n".join(json.dumps({"word": word, "count": n}) for word, n in COUNTS.items())),
    ],
)
def test_tables_are_recognised(name, text):
    document = read(text, name)
    assert (document.counts, document.data) == (COUNTS, b"")


def test_lines_left_out_of_a_table_are_reported():
    assert read("word count\nlow 5\nnew 2\nTotal 7").skipped == ("word count", "Total 7")


@pytest.mark.parametrize(
    "text",
    [
        "ab " * 1400,
        "a,b a,b a,b",
        "z",
        "Chapter 1\n" + TEXT + "Chapter 2\n" + TEXT,
        "1 In the beginning it rained\n2 And then it rained again\n",
        "It was over by the spring of 1887\nand began again in 1952\n",
    ],
)
def test_prose_is_recognised(text):
    assert read(text).text == text


@pytest.mark.parametrize(
    "text",
    [
        "Apollo 11",
        "Chapter 1\nChapter 2\n",
        "1 Introduction\n2 Methods\n3 Results\n",
        "low 5\nlower two\nnewest 6\n",
        "low 0.1\ner 0.12\n",
        "These were the scores.\nAnn 5\nBob 3\n",
        "good film\t4\nbad film\t2\n",
        "很好\t1\n不好\t0\n",
        "1 the 500\n2 of 300\n3 and 200\n",
        "low 5\nlower 2\n" * 100 + TEXT,
    ],
)
def test_in_doubt_the_reader_asks(text):
    with pytest.raises(Ambiguous, match="option kind") as asked:
        read(text)
    assert (asked.value.option, asked.value.choices) == ("kind", ["text", "counts"])
    assert read(text, kind="text").text == text


def test_the_answer_counts_is_taken():
    assert read("Apollo 11", kind="counts").counts == {"Apollo": 11}


def test_words_beside_unnamed_numbers():
    text = "Wort,Art,Anzahl\nniedrigste,A,5\nneueste,A,2\n"
    with pytest.raises(Ambiguous, match="option kind"):
        read(text, "a.csv", column="Wort")
    assert read(text, "a.csv", column="Wort", kind="counts").counts == {"niedrigste": 5, "neueste": 2}
    assert read(text, "a.csv", column="Wort", kind="text").text == "niedrigste\nneueste\n"


NUMBERED = list(enumerate(SENTENCES))


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("a.csv", saved([("id", "text"), *NUMBERED]), "text"),
        ("a.csv", saved([("", "review"), *NUMBERED]), "review"),
        ("a.csv", saved([("Export", ""), (), ("Nr", "Satz"), *NUMBERED], delimiter=";"), "Satz"),
        ("a.csv", "sep=;\n" + saved([("id", "Text"), *NUMBERED], delimiter=";"), "Text"),
        ("a.csv", saved(NUMBERED), "column 2"),
        ("a.csv", "```csv\n" + saved([("text", "id"), *(row[::-1] for row in NUMBERED)]) + "```", "text"),
        ("a.csv", saved(zip(["text", *SENTENCES])), "text"),
        ("a.csv", saved(zip(SENTENCES)), "column 1"),
        ("a.TSV", saved([("id", "text"), *NUMBERED], delimiter="\t"), "text"),
        ("a.tsv", "".join(f"{sentence}\t{n}\n" for n, sentence in NUMBERED), "column 1"),
        ("a.jsonl", "\n\n".join(json.dumps({"id": n, "text": sentence}) for n, sentence in NUMBERED), "text"),
        ("a.ndjson", "\n".join(map(json.dumps, SENTENCES)), "text"),
        ("a.json", json.dumps([{"line": sentence, "id": n} for n, sentence in NUMBERED], indent=1), "line"),
        ("a.jsonl", json.dumps({"turns": [{"says": sentence} for sentence in SENTENCES]}), "turns.says"),
    ],
)
def test_the_text_column_is_found(name, text, column):
    for document in (read(text, name), read_document(name + ".GZ", gzip.compress(text.encode("utf-16")))):
        assert (document.text, document.column) == (TEXT, column)


def test_choosing_a_column():
    text = "id,english,german\n1,The low road,Der tiefe Weg\n2,A new day,Ein neuer Tag\n"
    choices = ["id", "english", "german", WHOLE_FILE]
    for column in (None, "french"):
        with pytest.raises(Ambiguous, match="option column") as asked:
            read(text, "a.csv", column=column)
        assert (asked.value.option, asked.value.choices) == ("column", choices)
    assert read(text, "a.csv", column="German").text == "Der tiefe Weg\nEin neuer Tag\n"
    whole = read(text, "a.csv", column=WHOLE_FILE)
    assert (whole.text, list(whole.columns)) == (text, choices)
    assert read(TEXT, column="german").text == TEXT


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,text\n1,fine here\n2,low, and lower\n", "line 3 has more than 2 cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,lost row\n', "line 2 do not pair up"),
        ("a.csv", "It was a long and rainy day, sir\nand no one came to the shop at all\n", "line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2 is not JSON"),
        pytest.param("a.jsonl", '{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_broken_columns_lose_nothing_silently(name, text, message):
    with pytest.raises(Ambiguous, match=message):
        read(text, name)
    assert read(text, name, column=WHOLE_FILE).text == text


def test_odd_cells():
    assert read('{"text": "a\\ud800b\u2028c\\u0000\\r\\nd"}', "a.jsonl").text == "a\ufffdb\u2028c\0\nd\n"
    assert read(saved([["text"], ["ab " * 100_000]]), "a.csv").text == "ab " * 100_000 + "\n"


def test_too_many_rows_or_cells():
    with pytest.raises(ExplorerError, match="over 1,000,000 rows"):
        read("a 1\nb 5\n" * (LIMITS.corpus_bytes // 99))
    with pytest.raises(ExplorerError, match="over 5,000,000 cells"):
        read("a," * (LIMITS.corpus_bytes // 9), "a.csv")


FRAGMENTS = [*'\n\n\r\t ,,;:|""{}[]15.é\0', "text", "word", "count", "low", '"text":', '"\\ud800"', "null"]


@given(
    st.sampled_from(["a.txt", "a.csv", "a.tsv", "a.jsonl", ""]),
    st.binary()
    | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map(lambda parts: "".join(parts).encode()),
    st.sampled_from([None, "utf-8", "utf-16", "utf-7", "latin-1"]),
    st.sampled_from([None, "text", "column 1", WHOLE_FILE]),
    st.sampled_from([None, "text", "counts"]),
)
def test_any_bytes_give_a_document_or_a_message(name, data, encoding, column, kind):
    with suppress(ExplorerError):
        document = read_document(name, data, encoding=encoding, column=column, kind=kind)
        assert document.size
        assert "\r" not in document.text
        assert kind in (None, document.kind)


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_of_pairs_is_a_table(name, indent):
    counts = COUNTS | {f"word{number}": 7 for number in range(3_000)}
    assert read(json.dumps(list(counts.items()), indent=indent), name).counts == counts


def test_json_pairs_that_may_be_labelled_sentences_are_asked_about():
    with pytest.raises(Ambiguous, match="0 or 1"):
        read(json.dumps([[sentence, number % 2] for number, sentence in enumerate(SENTENCES)]), "a.json")


def test_a_column_that_starts_blank_is_not_called_missing():
    with pytest.raises(Ambiguous, match="'text' with text in its first 200 records"):
        read("id,text\n" + "1,\n" * 200 + "2,Late words.\n", "a.csv", column="text")
