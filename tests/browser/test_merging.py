"""The player, and the BPE and WordPiece pages, against the engine."""

import csv
import io
import itertools
import random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from explorer.engine import Corpus, train
from explorer.samples import sample_corpus
from explorer.ui.snapshots import Snapshot, to_query
from explorer.views import tokens
from tests.support.browser import settle, upload
from tests.support.controls import press, shared_link, type_into, unfold

WORDS = """rows => rows.map(row =>
    [...row.querySelectorAll('.toks > .tok, .joining > .tok')].map(t => t.textContent))"""


def at_step(page, step):
    expect(page.locator(".player")).to_have_attribute("data-step", str(step))


def jump(page, step):
    page.locator(".jump input").fill(str(step))
    page.keyboard.press("Enter")


def check_step(page, run, step, sentence):
    at_step(page, step)
    tokenizer, vocabulary = run.replayer_at(step), run.vocabulary

    def labels(ids):
        return [tokens.label(vocabulary, id) for id in ids]

    splits = zip(run.corpus.counts.tolist(), tokenizer.segment(run.corpus.words).ids.rows(), strict=True)
    real = {(f"{count:,} ×", *labels(ids)) for count, ids in splits}
    counts = page.locator(".merge-words .times").all_inner_texts()
    words = page.locator(".merge-words .word").evaluate_all(WORDS)
    assert words
    assert {(count, *word) for count, word in zip(counts, words, strict=True)} <= real
    assert page.locator(".merge-sentence").evaluate_all(WORDS) == [
        labels(run.tokenizer_at(step).encode(sentence))
    ]
    assert page.locator(".vocabulary-size").inner_text() == f"{tokenizer.vocab_size:,}"
    assert page.locator(".corpus-length").inner_text() == f"{run.lengths[step]:,}"

    table = run.table(max(step - 1, 0))
    best = table.pairs[table.order(run.settings.rule)[:6]]
    assert page.locator(".rival").evaluate_all(WORDS) == [labels(pair.tolist()[:2]) for pair in best]
    figures = [float(text.replace(",", "")) for text in page.locator(".rival .figure b").all_inner_texts()]
    assert figures == pytest.approx(best["score"].tolist(), rel=1e-3)
    ties = min(len(table.winners(run.settings.rule)), 6)
    assert page.locator(".rival .tie").count() == (ties if ties > 1 else 0)


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_a_textbook_corpus_forwards_and_backwards(visit, algorithm):
    page, run = visit(algorithm, {"corpus": "low"}), train(sample_corpus("low"), algorithm)
    check_step(page, run, 0, "lowest newer")
    keys = ["ArrowRight", "PageDown", "ArrowRight", "End", "ArrowLeft", "PageUp", "Home"]
    for key, step in zip(keys, [1, 2, 3, run.steps, run.steps - 1, run.steps - 2, 0], strict=True):
        page.keyboard.press(key)
        check_step(page, run, step, "lowest newer")


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_thousands_of_merges(visit, algorithm):
    draw = random.Random(0)
    text = " ".join("".join(draw.choices("etaoinshrdlu", k=draw.randint(3, 6))) for _ in range(40_000))
    page = visit(algorithm, {"sentence": "these little oats"})
    upload(page, ("many.txt", text.encode()))
    run = train(Corpus.from_text(text), algorithm)
    assert run.steps > 7_000
    for step in 5, 7_000, 2_500:
        jump(page, step)
        check_step(page, run, step, "these little oats")
        page.keyboard.press("ArrowLeft")
        check_step(page, run, step - 1, "these little oats")


def test_no_key_press_is_lost_and_the_page_follows(visit):
    page = visit("wordpiece")
    unfold(page, "Every pair, as a table")
    for burst in range(6):
        for _ in range(10):
            page.keyboard.press("ArrowRight")
        page.wait_for_timeout(170 + 20 * burst)  # lets reruns start and land among the key presses
    settle(page)
    at_step(page, 60)
    expect(page.get_by_text("All the pairs that merge 60 chose from").first).to_be_visible()


def test_keys_do_not_fire_while_typing(visit):
    page = visit("bpe", {"bpe.step": 4})
    page.get_by_label("Your sentence").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("a b")
    for key in "Home", "ArrowRight", "End":
        page.keyboard.press(key)
    settle(page, 500)
    check_step(page, train(sample_corpus("prose"), "bpe"), 4, "a b")


def test_it_plays_on_opening_and_animates_unless_motion_is_reduced(visit):
    moving = visit("bpe", reduced_motion="no-preference")
    moving.wait_for_function("document.querySelector('.player').dataset.step >= 2")
    moving.keyboard.press(" ")
    expect(moving.get_by_label("Play (space)")).to_be_visible()
    names = "document.querySelector('.stage').getAnimations({subtree: true}).map(a => a.animationName)"
    moving.keyboard.press("ArrowRight")
    assert {"slide", "close-left", "close-right", "appear", "arrive"} <= set(moving.evaluate(names))
    still = visit("bpe")
    at_step(still, 0)
    still.keyboard.press("ArrowRight")
    assert still.evaluate(names) == []


def test_predict_hides_each_merge_until_the_next_key(visit):
    page = visit("bpe", {"corpus": "low", "predict": True})
    expect(page.locator(".rival").first).to_be_hidden()
    page.keyboard.press("PageDown")
    assert page.locator(".headline").inner_text() == "Merge 1: which pair is next?"
    expect(page.locator(".stage .lit:visible")).to_have_count(0)
    expect(page.locator(".rival").first).to_be_hidden()
    page.keyboard.press("PageDown")
    at_step(page, 1)
    assert page.locator(".headline").inner_text() == "Merge 1 e + s → es"


def test_predict_does_not_list_the_words_that_hold_the_pair(visit):
    page = visit("bpe", {"corpus": "prose", "bpe.step": 4, "predict": True})
    expect(page.locator(".merge-words .word:visible")).to_have_count(0)
    choices = page.locator(".choices .toks:visible").all_text_contents()
    page.keyboard.press("PageDown")
    expect(page.locator(".choices")).to_be_hidden()
    rivals = page.locator(".rival .toks:visible").all_text_contents()
    assert choices != rivals
    assert sorted(choices) == sorted(rivals)


def test_a_few_words_are_drawn_though_a_character_is_outside_the_alphabet(visit):
    page = visit("bpe", {"corpus": "own"}, Corpus.from_text("aa aa b▁c"))
    expect(page.locator(".merge-words .word")).to_have_count(4)
    assert ["?"] in page.locator(".merge-words .word").evaluate_all(WORDS)
    expect(page.locator(".merge-words .more")).to_have_count(0)  # no word was shortened


def test_search_jumps_to_a_birth(visit):
    page = visit("bpe", {"corpus": "low"})
    for _ in range(2):
        page.get_by_label("Jump to a token's birth").fill("low")
        page.keyboard.press("Enter")
        at_step(page, 9)  # low</w>, which outlives low
        jump(page, 12)
        page.get_by_label("Jump to a token's birth").fill("est")
        page.keyboard.press("Enter")
        at_step(page, 2)


def test_search_offers_both_forms_of_a_word(visit):
    corpus = Corpus.from_text("so the the the the the the " * 9 + "(the (the")
    page, run = visit("bpe", {"corpus": "own"}, corpus), train(corpus, "bpe")
    common, rare = (run.birth(run.vocabulary.ids[form]) for form in ("▁the", "the"))
    type_into(page, "Jump to a token's birth", "the")
    at_step(page, common)
    expect(page.locator(".st-key-finder .tok")).to_have_text(["▁the", "the"])
    press(page, f"Merge {rare}")
    at_step(page, rare)


def test_three_bytes_become_a_character(visit):
    page = visit("bpe")
    page.get_by_text("Watch three bytes").click()
    expect(page.locator(".headline")).to_contain_text("⟨")
    left, right, made = page.locator(".headline .tok").all_inner_texts()
    assert bytes.fromhex((left + right).replace("⟨", "").replace("⟩", "")).decode() == made
    page.get_by_text("Hex", exact=True).click()
    expect(page.locator(".headline .tok").last).to_have_text(made.encode().hex(" ").upper())


def test_bpe_replays_lowest(visit):
    page = visit("bpe", {"corpus": "low", "bpe.view": "encoding", "sentence": "lowest", "bpe.merges": 5})
    assert page.locator(".offer").all_inner_texts() == ["4", "1"]
    assert page.locator(".offer.best").all_inner_texts() == ["1"]
    page.keyboard.press("End")
    assert page.locator(".replay .tok").all_inner_texts() == ["low", "est</w>"]
    expect(page.locator(".tree-token.root text:first-of-type")).to_have_text(["low", "est</w>"])


def test_longest_match_on_a_typed_vocabulary(visit):
    page = visit(
        "wordpiece",
        {"wordpiece.view": "encoding", "sentence": "newest news", "wordpiece.pieces": "new ##est"},
    )
    assert page.locator(".attempts > div").last.inner_text() == "##est"  # it opens on a finished search
    page.keyboard.press("Home")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    assert page.locator(".attempts .tok").all_inner_texts() == ["newest", "newes", "newe", "new"]
    page.keyboard.press("End")
    assert page.locator(".matching .tok").all_inner_texts() == ["new", "##est", "[UNK]"]


def test_a_typed_vocabulary_follows_the_preset_except_in_older_links(visit, address):
    def split(page):
        page.locator("[data-action=last]").click()
        return page.locator(".matching .tok").all_inner_texts()

    values = {"wordpiece.view": "encoding", "sentence": "newest, new."}
    page = visit("wordpiece", values)
    unfold(page, "Type your own vocabulary")
    type_into(page, "Your own vocabulary", "new ##est , .")
    assert split(page) == split(visit(url=shared_link(page))) == ["new", "##est", ",", "new", "."]

    older = Snapshot(
        "wordpiece", values | {"wordpiece.pieces": "new ##est , ."}, defaults={"corpus": "prose"}
    )
    page = visit(url=f"{address}/wordpiece?{to_query(older)}")
    assert split(page) == split(visit(url=shared_link(page))) == ["[UNK]", "[UNK]"]


def test_a_link_to_all_pairs_lands_on_the_plot_and_predict_hides_each_rules_choice(visit):
    page = visit(
        "wordpiece", {"corpus": "low", "wordpiece.view": "plot", "wordpiece.step": 1, "predict": True}
    )
    expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=1)
    marks = page.locator(".scatterlayer .trace, .legend")
    opacities = "all => all.map(mark => Number(getComputedStyle(mark).opacity))"
    expect(marks).to_have_count(6)
    assert marks.evaluate_all(opacities) == [1, 1, 0, 0, 0, 0]
    page.keyboard.press("PageDown")
    assert marks.evaluate_all(opacities) == [1] * 6
    expect(page.locator(".legend")).to_contain_text("ratio: w + ##i")


@pytest.mark.parametrize("concealed", [False, True])
def test_neighbours_in_the_player_never_look_alike(visit, concealed):
    page = visit("bpe", {"corpus": "low", "bpe.step": 1, "sentence": "ttt tests", "predict": concealed})
    rows = page.locator(".stage .toks").evaluate_all(
        """rows => rows.map(row => [...row.querySelectorAll('.tok')].filter(chip => chip.checkVisibility())
            .map(chip => getComputedStyle(chip).backgroundColor))"""
    )
    assert sum(map(len, rows)) > 30
    assert all(left != right for row in rows for left, right in itertools.pairwise(row))


def test_the_score_table_downloads(visit):
    page = visit("wordpiece", {"corpus": "low", "wordpiece.step": 1})
    unfold(page, "Every pair, as a table")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert rows[4][:7] == ["4", "##s", "##t", "9", "9", "9", "1/9"]


def test_every_picture_saves_as_svg_and_png(visit):
    page = visit("bpe", {"corpus": "low", "bpe.step": 3})
    for name, text in ("bpe", "est</w>"), ("corpus-length", "Merges"), ("merge-tree", "est</w>"):
        saved = {}
        for kind in "svg", "png":
            with page.expect_download() as download:
                page.locator(f"[data-save={kind}][data-picture={name}]").click()
            saved[kind] = download.value.path().read_bytes()
        assert text in ElementTree.fromstring(saved["svg"]).itertext()
        assert saved["png"].startswith(b"\x89PNG")
        assert len(saved["png"]) > 5_000


def test_the_curves_cursor_follows_the_player_and_predict_covers_what_is_to_come(visit):
    page = visit("bpe", {"corpus": "low", "bpe.step": 3, "predict": True})
    cursor, cover = page.locator(".st-key-following .shapelayer path").all()
    drawn = page.locator(".st-key-following .scatterlayer").element_handle()
    jump(page, 12)
    settle(page, 500)
    assert "80%" in cursor.evaluate("path => getComputedStyle(path).clipPath")
    expect(cover).to_have_css("clip-path", "inset(0px 0px 0px 80%) fill-box")
    assert drawn.evaluate("layer => layer.isConnected")


def test_bert_on_chinese_offers_words_that_can_merge(visit):
    corpus = Corpus.from_text("图书馆里有很多书 图书馆很大")
    page = visit("wordpiece", {"corpus": "own"}, corpus)
    page.get_by_role("button", name="Split at spaces instead").click()
    steps = train(corpus, "wordpiece", preset="textbook").steps
    expect(page.locator(".scrub")).to_have_attribute("max", str(steps))


def test_the_start_page_compares_at_one_size(visit):
    """The spaces double the words of the sentencepiece preset, but not BERT's."""
    words = ["".join(letters) for letters in itertools.product("etaoinshr", repeat=3)][:500]
    corpus, sentence = Corpus.from_text(" ".join(words) + "\n" + "\n".join(words)), " ".join(words[::40])
    sizes = [train(corpus, algorithm).tokenizer.vocab_size for algorithm in ("bpe", "wordpiece")]
    assert sizes[0] > sizes[1]
    page = visit("start", {"sentence": sentence, "start.baselines": True})
    upload(page, ("words.txt", corpus.documents[0].data))
    expected = train(corpus, "wordpiece", sizes[0]).tokenizer.tokenize(sentence)
    expect(page.locator(".splits > div", has_text="by ratio").locator(".tok")).to_have_text(expected)


@pytest.mark.parametrize("predict", [False, True])
def test_a_saved_chart_keeps_its_cursor_and_hides_what_predict_hides(visit, predict):
    page = visit("bpe", {"corpus": "low", "bpe.step": 3, "predict": predict})
    page.wait_for_selector(".shapelayer path", state="attached")
    with page.expect_download() as download:
        page.locator("[data-save=svg][data-picture=corpus-length]").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    cursor, cover = page.locator(".shapelayer path").evaluate_all(
        "paths => paths.map(p => [p.getBBox().x, p.getBBox().width, Number(p.getAttribute('fill-opacity'))])"
    )
    start, width = page.locator(".nsewdrag").evaluate("plot => [plot.getBBox().x, plot.getBBox().width]")
    place = start + width * 3 / 15
    assert cursor == pytest.approx([place - 1, 2, 1], abs=0.5)
    if predict:
        assert cover == pytest.approx([place, start + width - place, 1], abs=0.5)


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_ratios_of_counts_in_the_billions_stay_in_their_column(visit, size):
    counts = {"the": 23_135_851_162, "and": 12_997_637_966, "other": 978_481_319, "another": 192_535_750}
    page = visit("wordpiece", {"corpus": "own", "wordpiece.step": 2}, Corpus.from_counts(counts), size=size)
    assert page.locator(".rival-list").evaluate("list => list.scrollWidth <= list.clientWidth")
    heights = page.locator(".rival .toks").evaluate_all("pairs => pairs.map(pair => pair.offsetHeight)")
    assert max(heights) < 35  # one line
    assert page.locator(".winner .figure b").inner_text() == "5.194×10−9"  # 1 / 192,535,750
