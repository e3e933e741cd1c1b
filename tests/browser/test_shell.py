"""The corpus, training jobs and limits, as a visitor meets them."""

import random

import pytest
from playwright.sync_api import expect

from explorer.engine import Corpus, train
from explorer.ui.layout import PAGES
from explorer.views import tokens
from tests.support.browser import go, link, serving, settle, upload
from tests.support.controls import subtitle

TEXT = "she sells sea shells by the sea shore, and the shells she sells are surely seashells\n" * 40


@pytest.mark.parametrize("name", PAGES)
def test_a_cold_link_to_each_page(visit, address, name):
    page = visit(url=f"{address}/{'' if name == 'start' else name}")
    expect(page.locator("h1")).to_have_text("Tokenizer Explorer" if name == "start" else PAGES[name])
    expect(page.get_by_text("Drop or choose any file")).to_be_visible()
    expect(page.locator(".notice.error")).to_have_count(0)


def test_an_upload_is_what_every_page_draws(visit):
    page = visit("start", {"sentence": "seashores", "unigram.text": "seashores", "vocab_size": 290})
    upload(page, ("Sea.TXT", TEXT.replace("\n", "\r\n").encode("utf-16")))
    runs = {a: train(Corpus.from_text(TEXT), a) for a in ("bpe", "wordpiece", "unigram")}
    for row, run in enumerate(runs.values()):
        shown = page.locator(".splits > div").nth(row).locator(".tok").all_inner_texts()
        assert shown == run.tokenizer.tokenize("seashores")

    for algorithm in "bpe", "wordpiece":
        go(page, PAGES[algorithm])
        page.keyboard.press("ArrowRight")
        expect(page.locator(".headline .tok").first).to_have_text(runs[algorithm].merges[0].left)
        first = runs[algorithm].merges[0]
        figure = str(first.count) if algorithm == "bpe" else f"{first.score:.4g}"  # the likelihood gain
        expect(page.locator(".winner .figure")).to_have_text(figure)

    lattice = runs["unigram"].tokenizer.lattice("seashores")
    go(page, "Unigram")
    for edge in lattice.edges:
        expect(page.locator(".stGraphVizChart")).to_contain_text(tokens.visible(edge.piece))
    go(page, "Sampling")
    page.get_by_role("radio", name="Histogram").click()
    for piece in lattice.best().pieces:
        expect(page.locator(".js-plotly-plot").first).to_contain_text(piece)
    expect(subtitle(page)).to_contain_text("Sea.TXT")


@pytest.mark.parametrize(
    ("data", "message"), [(b"", "is empty"), (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "is a picture")]
)
def test_a_bad_file_leaves_the_corpus_in_place(visit, data, message):
    page = visit("bpe", {"corpus": "hug", "bpe.step": 2})
    upload(page, ("bad.txt", data))
    expect(page.locator(".notice.error")).to_contain_text(message)
    expect(subtitle(page)).to_contain_text("hug, pug")
    expect(page.locator(".player")).to_have_attribute("data-step", "2")


def test_typed_counts_and_pasted_text(visit):
    page = visit("bpe")
    page.get_by_text("Paste text or word counts").click()
    box = page.get_by_label("Text, or a word and its count")
    box.fill("aab 3\nab: 2")
    page.get_by_role("button", name="Use as counts").click()
    expect(page.locator(".merge-words .times")).to_have_text(["3 ×", "2 ×"])
    box.fill("just some prose")
    page.get_by_role("button", name="Use as counts").click()
    expect(page.locator(".notice.error")).to_be_visible()
    expect(subtitle(page)).to_contain_text("Typed counts")
    page.get_by_role("button", name="Use as text").click()
    expect(subtitle(page)).to_contain_text("Pasted text")


def test_a_vocabulary_below_the_minimum_states_it_and_never_rejects_an_upload(visit):
    page = visit("bpe", {"corpus": "low"})
    page.get_by_role("spinbutton", name="Vocabulary size").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_contain_text("at least 12")
    upload(page, ("sea.txt", TEXT.encode()))
    expect(subtitle(page)).to_contain_text("sea.txt")
    expect(page.get_by_role("spinbutton", name="Vocabulary size")).to_have_value("")


def test_long_training_shows_progress_and_can_be_cancelled(visit):
    draw = random.Random(0)
    page = visit("unigram", {"unigram.em_passes": 20, "unigram.prune_share": 0.02})
    data = "".join(draw.choices("abcdefghijklmnopqrstuvwxyz  ", k=2_500_000)).encode()
    page.locator(".st-key-corpus-files input[type=file]").set_input_files(
        {"name": "noise.txt", "mimeType": "text/plain", "buffer": data}
    )
    expect(page.get_by_text("Training Unigram…")).to_be_visible(timeout=30_000)
    expect(page.locator(".stElementContainer:has(.player)")).to_have_css("opacity", "0.3")  # the old corpus's
    other = visit("bpe", {"corpus": "code", "vocab_size": 444})  # the large job holds nobody up
    expect(subtitle(other)).to_contain_text("444 tokens")
    expect(other.get_by_text("noise.txt")).to_have_count(0)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Training Unigram was cancelled")).to_be_visible()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_text("Training Unigram…")).to_be_visible()


def test_a_hosts_limits_hold_for_uploads_and_links(visit):
    limits = {"TOKENIZER_EXPLORER_CORPUS_BYTES": "30000", "TOKENIZER_EXPLORER_VOCAB_SIZE": "1100"}
    with serving(env=limits) as (address, _):
        expect(visit(url=address).locator(".start-rows > div")).to_have_count(3)
        page = visit(url=link(address, "bpe", {"vocab_size": 10**9}))
        expect(subtitle(page)).to_contain_text("1,100 tokens")
        upload(page, ("long.txt", TEXT.encode() * 10))
        expect(page.locator(".notice.error")).to_contain_text("over the limit of 0.03 MB")
        expect(page.locator(".file-name")).to_have_count(0)
        upload(page, ("short.txt", TEXT.encode()))
        expect(subtitle(page)).to_contain_text("short.txt")
        page = visit(url=link(address, "bpe", {"corpus": "own"}, Corpus.from_text(TEXT * 10)))
        expect(page.locator(".notice.error")).to_contain_text("over the limit of 0.03 MB")
        settle(page)


WATCH_PLAYERS_AND_BARS = """() => {
  Object.assign(window, { players: new Set(), barWasInSight: false });
  const look = () => {
    document.querySelectorAll('.player').forEach((player) => window.players.add(player));
    const bar = document.querySelector('.stProgress'), box = bar?.getBoundingClientRect();
    window.barWasInSight ||= Boolean(bar?.contains(document.elementFromPoint(box.x + 5, box.y + 5)));
  };
  new MutationObserver(look).observe(document, { subtree: true, childList: true });
  look();
}"""


@pytest.mark.parametrize("size", [(1280, 720), (390, 800)])
def test_a_progress_bar_is_in_sight_and_leaves_the_page_as_it_was(visit, size):
    page = visit("wordpiece", size=size)
    page.get_by_text("Read WordPiece in plain Python").scroll_into_view_if_needed()
    page.evaluate(WATCH_PLAYERS_AND_BARS)
    noise = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz    ", k=6_000_000))
    upload(page, ("noise.txt", noise.encode()))
    for step in "12":
        page.keyboard.press("ArrowRight")
        settle(page, 500)
        expect(page.locator(".player")).to_have_attribute("data-step", step)
    assert page.evaluate("window.barWasInSight")
    assert page.evaluate("window.players.size") == 1  # one that is built again forgets its speed, and stops
