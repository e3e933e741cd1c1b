import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from explorer.cli import main
from explorer.engine import load, train
from explorer.engine.metrics.groups import reweighted
from explorer.engine.metrics.holdout import hold_out
from explorer.samples import sample_corpus
from explorer.ui.snapshots import Snapshot, to_query
from explorer.views import tokens
from tests.support.browser import ROOT, go, settle, upload
from tests.support.controls import reload, shared_link

HOSTILE = "<img src=x onerror=alert(1)> ![](x) =1+1"


def row(page, name):
    return page.locator("table.compared tbody tr", has=page.locator(f"th bdi:text-is('{name}')"))


def switch(page, view):
    page.locator(".st-key-title button", has_text=view).click()
    settle(page)


def test_it_opens_on_four_tokenizers_and_explains_the_token_that_is_clicked(visit, prose):
    text = "The unhappiest runner"
    page = visit("compare", {"sentence": text, "vocab_size": 700})
    names = page.locator("table.aligned").first.locator("th bdi").all_inner_texts()
    assert names == [
        "Text",
        "BPE",
        "WordPiece (ratio)",
        "WordPiece (likelihood)",
        "Unigram",
        "Characters",
        "Words",
    ]
    tokenizer = train(hold_out(prose).training, "unigram", 700).tokenizer
    expected = [tokens.label(tokenizer.vocabulary, id) for id in tokenizer.encode(text)]
    assert row(page, "Unigram").locator(".tok").all_inner_texts() == expected

    row(page, "Unigram").locator(".tok").nth(2).click()
    page.wait_for_selector(".ask-3-0-2.lit")
    settle(page)
    assert page.locator(".why h2 .tok").inner_text() == expected[2]
    assert not page.get_by_role("button", name="Step through it").is_visible()


def test_scores_come_from_held_out_text_and_flag_a_sample_that_saw_it(visit, prose):
    picked = ["variant:bpe::gpt2:600", "sample:bpe", "variant:bpe::gpt2:5", "variant:x::y:1", 7]
    page = visit("compare", {"compare.view": "scores", "compare.models": picked})
    split = hold_out(prose)
    tokenizer = train(split.training, "bpe", 600, preset="gpt2").tokenizer
    emitted = sum(len(tokenizer.encode(passage)) for passage in split.groups[0].passages)
    assert (
        row(page, "BPE, gpt2, 600").locator("td").first.inner_text().startswith(f"{split.size / emitted:.2f}")
    )
    assert "trained on this test text" in row(page, "Sample: BPE").first.inner_text()
    assert "BPE, gpt2, 5 is left out" in page.locator(".notice.error").inner_text()


def test_a_tiny_corpus_says_so_and_one_click_brings_the_languages(visit):
    page = visit("compare", {"corpus": "low", "compare.view": "scores"})
    assert "too small to split" in page.locator(".notice").inner_text()
    for view in "Size", "Text", "Overlap", "Languages":
        switch(page, view)
    page.get_by_role("button", name="Use the sample in 13 languages").click()
    row(page, "thai.txt").wait_for()
    settle(page)
    assert row(page, "english.txt").inner_text().count("× 1.00") == 4
    page.get_by_role("slider", name="Temperature").press("End")
    page.get_by_text(re.compile("pays|gains")).first.wait_for()
    assert page.locator("table.compared tbody tr").count() == len(sample_corpus("languages").documents) + 1


def test_languages_opens_on_many_until_a_corpus_is_chosen(visit, address):
    page = visit(url=f"{address}/compare")
    corpus = page.get_by_role("combobox", name="Corpus", exact=True)
    usual, on_usual = corpus.input_value(), shared_link(page)
    switch(page, "Languages")
    expect(row(page, "thai.txt")).to_be_visible()
    expect(corpus).to_have_value(re.compile("13 languages"))
    expect(row(visit(url=shared_link(page)), "thai.txt")).to_be_visible()
    switch(page, "Scores")
    expect(corpus).to_have_value(usual)

    switch(page := visit(url=on_usual), "Languages")
    expect(row(page, "thai.txt")).to_be_visible()
    upload(page, ("mine.txt", sample_corpus("prose").documents[0].data))
    expect(row(page, "mine.txt")).to_be_visible()

    # A link that was made while the view opened on the usual sample.
    old = to_query(Snapshot("compare", {"compare.view": "languages"}, defaults={"corpus": "mixed"}))
    page = visit(url=f"{address}/compare?{old}")
    expect(page.get_by_role("combobox", name="Corpus", exact=True)).to_have_value(usual)


@pytest.mark.parametrize(("first", "then"), [("Scores", "Languages"), ("Languages", "Scores")])
def test_a_vocabulary_size_keeps_the_corpus_that_it_was_chosen_for(visit, address, first, then):
    switch(page := visit(url=f"{address}/compare"), first)
    corpus = page.get_by_role("combobox", name="Corpus", exact=True)
    in_use = corpus.input_value()
    page.get_by_role("spinbutton", name="Vocabulary size").fill("1200")
    page.keyboard.press("Enter")
    settle(page, 500)
    reload(page)
    switch(page, then)
    expect(corpus).to_have_value(in_use)


def test_the_export_gives_the_ids_that_were_compared(visit):
    sentence = "The unhappiest runner"
    page = visit(
        "compare", {"compare.models": ["trained:bpe"], "compare.baselines": False, "sentence": sentence}
    )
    titles = page.locator(".st-key-picture-side-by-side [title*='id ']").evaluate_all(
        "all => all.map(each => each.title)"
    )
    shown = [int(re.search(r"id (\d+)", title)[1]) for title in titles]
    page.get_by_text("Export one of them").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("tokenizer.json")).click()
    assert load(download.value.path()).encode(sentence) == shown


def test_the_export_has_the_chosen_algorithm_size_and_temperature(visit, tmp_path, monkeypatch):
    page = visit("compare", {"corpus": "languages", "vocab_size": 2500, "compare.temperature": 3.0})
    page.get_by_text("Export one of them").click()
    page.get_by_role("combobox", name="Tokenizer to export").click()
    page.get_by_role("option", name="Unigram", exact=True).click()
    page.get_by_text("--algorithm unigram").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("tokenizer.json")).click()
    exported, corpus = load(download.value.path()).vocabulary.pieces, sample_corpus("languages")
    assert exported == train(reweighted(corpus, 3), "unigram", 2500).tokenizer.vocabulary.pieces
    assert exported != train(corpus, "unigram", 2500).tokenizer.vocabulary.pieces

    command = shlex.split(page.locator("code", has_text="tokenizer-explorer train").inner_text())
    monkeypatch.chdir(ROOT)
    assert main([*command[1:-1], str(tmp_path / "again.json")]) == 0
    assert Path(download.value.path()).read_bytes() == (tmp_path / "again.json").read_bytes()


def test_the_report_of_a_large_corpus_measures_the_views_that_were_not_opened(visit, prose):
    page = visit("compare", {"compare.models": ["trained:bpe"]})
    words = prose.documents[0].text.split()
    lines = (" ".join(words[n % 997 :: 400 + n % 89]) + "\n" for n in range(8000))
    upload(page, ("large.txt", "".join(lines).encode()))
    report = page.get_by_role("button", name="Report (HTML)")
    with page.expect_download(timeout=90_000) as download:
        report.click()
    assert "<h2>Vocabulary size</h2>" in download.value.path().read_text(encoding="utf-8")


def test_a_test_file_outlives_a_page_switch_and_its_name_stays_text(visit):
    page = visit("compare", {"compare.view": "languages", "sentence": HOSTILE})
    page.locator("summary", has_text="Test text").click()
    files = [(f"{HOSTILE}.txt", f"{HOSTILE} and more\n".encode()), ("second.txt", b"Some other words.\n")]
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files]
    page.locator("input[data-list=test]").set_input_files(payloads)
    row(page, "second.txt").wait_for()
    go(page, "Start")
    go(page, "Compare")
    assert page.locator("table.compared th bdi", has_text=HOSTILE).count() == 1
    with page.expect_download() as download:
        page.get_by_role("button", name="Report (HTML)").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert "from your test files" in report
    assert not re.search(r"<img|url\(|@import", report)
    switch(page, "Text")
    assert not page.locator(".stMain img[src=x]").count()


def test_a_morpheme_list_is_scored_and_a_wrong_file_loses_nothing(visit):
    page = visit("compare", {"compare.view": "vocabulary"})
    upload(page, ("words.txt", b"walked walking walks talked talking talks " * 9))
    for data, awaited in (b"walked\twalk ed\n", "Words from list.tsv: 1."), (b"Not a list.\n", "No row of"):
        file = {"name": "list.tsv", "mimeType": "text/plain", "buffer": data}
        page.locator(".stMain input[type=file]").set_input_files(file)
        page.get_by_text(awaited).wait_for()
        settle(page)
        assert row(page, "Characters").locator("td").all_inner_texts()[0].split() == ["20.0%", "1", "of", "5"]


def test_on_a_phone_languages_fit_and_a_wide_table_says_that_it_scrolls(visit):
    cue = "frame => getComputedStyle(frame, '::before').height"
    page = visit("compare", {"corpus": "languages", "compare.view": "languages"}, size=(390, 700))
    frame = page.locator(".st-key-picture-groups .scroll")
    expect(frame.locator("tbody tr").nth(4)).to_be_in_viewport(ratio=1)
    assert frame.evaluate(cue) == "0px"
    page = visit("compare", {"compare.view": "scores"}, size=(390, 700))
    assert page.locator(".st-key-picture-scorecard .scroll").evaluate(cue) != "0px"


def test_text_side_by_side_wraps_to_fit_a_laptop(visit, prose):
    text = prose.documents[0].data[:1_000].decode(errors="ignore")
    for values in {}, {"projector": True}:
        page = visit("compare", {"compare.text": text, "vocab_size": 2_000, **values})
        spare = page.locator("table.aligned").evaluate_all(
            "tables => tables.map(table => table.closest('.stHtml').clientWidth - table.offsetWidth)"
        )
        assert min(spare) >= 0


def test_it_says_why_a_split_word_has_no_longer_token(visit):
    page = visit("compare", {"sentence": "runnerq", "vocab_size": 700})
    page.get_by_text("Why not a longer token?").click()
    expect(page.locator("table.rarity")).to_contain_text("It never occurs")


def test_languages_says_what_earns_a_star(visit):
    page = visit("compare", {"corpus": "languages", "compare.view": "languages", "compare.measure": "words"})
    expect(page.locator(".star").first).to_be_visible()
    expect(page.get_by_text("★: the cheapest that gives the text back")).to_be_visible()
