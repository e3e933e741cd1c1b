import html
import json
import math
import re
import zlib

import pytest
from plotly.graph_objects import Figure
from plotly.io import to_json

from explorer.engine import Corpus, UnigramTokenizer, train
from explorer.engine.text.word_tables import parse_probabilities
from explorer.engine.unigram.draws import Sampler, tally
from explorer.engine.unigram.history import History
from explorer.engine.wording import count
from explorer.samples import probability_table
from explorer.ui.ready_figure import ReadyFigure
from explorer.views import charts
from explorer.views.unigram import beside_sentencepiece, estep, paths, pruning, rounds, sampling
from explorer.views.unigram.lattice import WINDOW, drawn_edges, edges_within, lattice_dot, windows
from explorer.views.unigram.probabilities import LOGS, PRODUCTS, probability
from explorer.views.unigram.viterbi import viterbi_animation
from tests.support.oracles import all_paths

HOSTILE = "<img/src=x/onerror=y>"


def textbook(name, word):
    return UnigramTokenizer.from_probabilities(parse_probabilities(probability_table(name))).lattice(word)


def frames(animation):
    return json.loads(animation.data if animation.data.startswith(b"{") else zlib.decompress(animation.data))[
        "frames"
    ]


def text(markup):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup)).split())


def test_numbers_outside_the_range_of_a_float_are_written_briefly():
    assert [probability(math.log(p)) for p in (0.06, 4e-8, 9.999e-6)] == ["0.06", "4×10⁻⁸", "1×10⁻⁵"]
    assert probability(-5_000 * math.log(10) + math.log(2.5)) == "2.5×10⁻⁵⁰⁰⁰"
    assert [count(1_234), count(3 * 10**9_000)] == ["1,234", "3×10⁹⁰⁰⁰"]


def test_the_viterbi_animation_works_the_textbook_example():
    steps = list(map(text, frames(viterbi_animation(textbook("lower", "lower"), range(5), LOGS))))
    assert len(steps) == 1 + 5 + 1 + 1
    assert "lower 0 0.00 − 2.81 ✓ = −2.81 er 3 −2.30 − 2.12 = −4.42 r 4 −5.30 − 3.51 = −8.80" in steps[5]
    assert "5 was reached from 0" in steps[6]


def test_the_list_and_the_ending_give_the_textbook_products():
    lattice = textbook("newest", "newest")
    ending = text(frames(viterbi_animation(lattice, range(6), PRODUCTS))[-1])
    assert "0.3 × 0.2 = 0.06" in ending
    assert "longest piece each time gives newest at 0.02" in ending
    listed = text(" ".join(paths.nbest_rows(lattice.nbest(20), PRODUCTS)))
    assert listed.startswith("1 new est 0.06 70.1% 2 newest 0.02 23.4% 3 new e st 0.0036")
    assert listed.endswith("n e w e s t 4×10⁻⁸ <0.01%")


def test_the_e_step_gives_a_pieces_count_and_what_its_word_would_lose_without_it():
    every = all_paths("newest", parse_probabilities(probability_table("newest")))
    share = 0.02 / sum(every.values())
    row = f"newest {share:.3f} 0.02 {-math.log(1 - share):.3f}"
    assert row in text(estep.counts_table(textbook("newest", "newest")))


def test_a_tie_is_named():
    assert "A tie" in frames(viterbi_animation(textbook("hug", "pug"), range(3), PRODUCTS))[3]


@pytest.mark.parametrize("size", [1, WINDOW, WINDOW + 1, 10_000])
def test_windows_cover_a_word_once(size):
    assert [symbol for window in windows(size) for symbol in window] == list(range(size))
    assert max(map(len, windows(size))) <= WINDOW


def test_a_crowded_lattice_keeps_its_characters_and_the_paths_that_are_marked():
    lattice = UnigramTokenizer.from_probabilities({"a" * n: 0.1 for n in range(1, 9)}).lattice("a" * 12)
    chosen, window = lattice.nbest(20)[-1].path, range(12)
    drawn = set(drawn_edges(lattice, window, chosen))
    characters = {index for index, edge in enumerate(lattice.edges) if edge.piece == "a"}
    assert {*chosen, *lattice.best().path, *characters} <= drawn < set(edges_within(lattice, window))
    assert drawn_edges(lattice, window, every=True) == edges_within(lattice, window)


def test_the_graph_marks_the_best_path_and_shows_what_an_unknown_becomes(prose):
    assert re.findall(
        r'label=(\w+) class="lat-piece[^"]* best"', lattice_dot(textbook("newest", "newest"))
    ) == [
        "new",
        "est",
    ]
    assert '"<unk>"' in lattice_dot(textbook("hug", "mug"))
    assert '"E5 9B BE"' in lattice_dot(train(prose, "unigram").tokenizer.lattice("图"))


def test_a_word_of_ten_thousand_characters_makes_small_views():
    lattice = textbook("lower", "lower" * 2_000)
    window = windows(10_000)[400]
    views = [lattice_dot(lattice, window), paths.summary(lattice), estep.shares_table(lattice)]
    views += frames(viterbi_animation(lattice, window, PRODUCTS))
    assert max(map(len, views)) < 30_000
    assert not any(re.search(r"[\d,]{20}|\b(nan|inf)\b", text(view)) for view in views)


def test_the_histogram_plots_the_tally():
    lattice = textbook("newest", "newest")
    counts = tally(Sampler(lattice), 200, 0, 3)
    figure = sampling.histogram(
        [sampling.Group("", "red", lattice.tokenizer.vocabulary, counts)], 300
    )._asdict()
    assert list(figure["layout"]["yaxis"]["ticktext"]) == ["new · est", "newest", "new · e · st", "11 others"]
    assert list(figure["data"][0]["x"]) == [times / 200 for times in counts.drawn]
    assert list(figure["data"][1]["x"]) == counts.exact


@pytest.mark.parametrize(
    "typed", ["The unhappiest runner was unbelievably slow.", "the slowest " * 8, "error" * 40]
)
def test_no_two_bars_read_alike(prose, typed):
    tokenizer = train(prose, "unigram").tokenizer
    counts = tally(Sampler(tokenizer.lattice(typed), 0.5), 10, 0, 10)
    labels = sampling.bar_labels(sampling.Group("", "red", tokenizer.vocabulary, counts))
    assert len(set(labels)) == len(labels) == 11
    assert max(map(len, labels)) < 50


def test_a_long_split_is_named_by_every_place_where_it_leaves_the_first():
    table = dict.fromkeys(["ab", "cd", "x"], 0.2) | {"a": 0.1, "b": 0.1, "c": 0.05, "d": 0.05}
    lattice = UnigramTokenizer.from_probabilities(table).lattice("ab" + "x" * 20 + "cd")
    group = sampling.Group("", "red", lattice.tokenizer.vocabulary, tally(Sampler(lattice), 10, 0, 10))
    assert sampling.bar_labels(group)[1:] == ["… a · b …", "… c · d …", "… a · b … c · d …"]


def test_variety_is_worded_for_one_path_and_for_many():
    assert "only one path" in sampling.describe_variety(0, 1)
    assert "mostly one path, out of 14" in sampling.describe_variety(0.1, 14)
    assert "4 equally likely paths, out of 14" in sampling.describe_variety(math.log(4), 14)


def test_each_model_is_shown_with_its_own_split():
    ours, theirs = (UnigramTokenizer.from_probabilities({"a": 0.3, "b": 0.3, "ab": p}) for p in (0.4, 0.01))
    differing = text(beside_sentencepiece.splits_html(ours, theirs, "ab"))
    assert "differently" in differing
    assert "Ours ab 1 token SentencePiece's a b 2 tokens" in differing
    assert "alike" in beside_sentencepiece.splits_html(ours, theirs, "ba")


def test_a_short_table_of_shares_still_accounts_for_every_path():
    table = text(estep.shares_table(textbook("newest", "newest"), 3))
    assert table.endswith("new est 0.06 70.1% newest 0.02 23.4% 12 more 6.5%")


@pytest.mark.parametrize("cost", [None, 100])
def test_every_row_of_the_pruning_table_can_be_checked_by_hand(prose, cost):
    history = History(train(prose, "unigram", token_cost=cost))
    tables = "".join(parts.main for parts in rounds.frame_parts(history))
    assert ("tokens added" in tables) == bool(cost)
    rows = [re.findall(r"<td class='number'>(.*?)</td>", row) for row in tables.split("<tr")]
    rows = [[float(text(cell).replace("−", "-").replace(",", "")) for cell in row] for row in rows if row]
    assert len(rows) > 20
    for uses, log_p, log_p_without, *rest in rows:
        added, loss = rest[:2] if cost else (0, rest[0])
        by_hand = uses * (log_p - log_p_without) + (cost or 0) * added
        assert by_hand == pytest.approx(loss, rel=0.006, abs=0.002)


@pytest.mark.parametrize("options", [{}, {"vocab_size": 10_000}, {"max_piece_length": 1}, {"token_cost": 5}])
def test_every_round_and_story_can_be_told_and_keeps_text_as_text(options):
    history = History(train(Corpus.from_counts({HOSTILE: 3, "<b>": 2}), "unigram", **options))
    animation = frames(rounds.rounds_animation(history, rounds.frame_parts(history), HOSTILE))
    assert len(animation) == len(history.rounds) + 1
    assert " ".join(history.run.tokenizer.tokenize(HOSTILE)[:18]) in text(animation[-1])
    stories = [pruning.life_story(history, piece) for piece in [*history.pieces[::9], HOSTILE]]
    assert not any("<img" in view for view in animation + stories)
    assert pruning.last_to_go(history, HOSTILE) in history.pieces


@pytest.mark.parametrize("projected", [False, True])
def test_a_chart_goes_unchecked_to_the_browser_as_plotly_would_send_it(projected):
    lattice = textbook("newest", "newest")
    group = sampling.Group("", "red", lattice.tokenizer.vocabulary, tally(Sampler(lattice), 200, 0, 3))
    chart = sampling.histogram([group, group], 300)
    checked = Figure(chart._asdict())
    if projected:
        chart = charts.with_font_size(chart, 17)
        axis = {"tickfont_size": 17, "title_font_size": 17}
        checked.update_layout(font_size=17, legend_font_size=17, xaxis=axis, yaxis=axis)
    sent = to_json(ReadyFigure(chart).to_dict(), validate=False)
    assert json.loads(sent) == json.loads(checked.to_json())
