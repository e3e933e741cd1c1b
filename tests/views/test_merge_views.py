from collections import Counter
from itertools import islice

import pytest

from explorer.engine import Corpus, WordPieceTokenizer, train
from explorer.engine.ragged import Ragged
from explorer.samples import sample_corpus
from explorer.views.merging import pairs
from explorer.views.merging.longest_match import against_replay, attempts_html, match_animation
from explorer.views.merging.merge_history import all_labels
from explorer.views.merging.merge_tree import merge_tree_dot
from explorer.views.merging.merges import LEFT_OUT, WORDS_SHOWN, merges_animation, sentence_states, word_rows
from explorer.views.merging.replay import replay_animation


def words_by_step(run):
    """For each step, each word shown, as its count and then its ids."""
    shown = word_rows(run, run.steps)
    words = zip(shown.counts.tolist(), Ragged(shown.ids, shown.sizes).rows(), strict=True)
    return [[[count, *ids] for count, ids in islice(words, rows)] for rows in shown.rows]


def test_each_step_shows_the_words_that_it_changes_most(prose):
    run = train(prose, "bpe", 700, preset="gpt2")
    frames = words_by_step(run)
    for step in 1, 2, 30, 200, run.steps:
        splits = run.tokenizer_at(step).segment(run.corpus.words).ids.rows()
        made = run.base_size + step - 1
        rows = [
            [count, *ids]
            for count, ids in zip(run.corpus.counts.tolist(), splits, strict=True)
            if made in ids
        ]
        assert frames[step] == sorted(rows, key=lambda row: -row[0] * row[1:].count(made))[:WORDS_SHOWN]


def test_a_long_word_is_cut_to_whole_tokens_around_the_merge():
    word = "".join(chr(0x4E00 + n * n % 37) for n in range(500))
    run = train(Corpus.from_counts({word: 1}), "bpe", 100)
    for step, ((_, *ids),) in enumerate(words_by_step(run)):
        whole = " {} ".format(" ".join(map(str, run.tokenizer_at(step).encode(word))))
        assert " {} ".format(" ".join(str(id) for id in ids if id != LEFT_OUT)) in whole
        assert step == 0 or run.base_size + step - 1 in ids


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_the_sentence_is_split_as_each_steps_tokenizer_splits_it(prose, algorithm):
    run, sentence = train(prose, algorithm, 800), "The unhappiest aaaa 🦜 runner's <s>"
    states = sentence_states(run, sentence)
    for step in range(0, run.steps + 1, 17):
        shown = [id for word in states for id in [ids for start, ids in word if start <= step][-1]]
        assert shown == run.tokenizer_at(step).encode(sentence)


def test_a_run_with_no_merges_has_an_animation():
    assert merges_animation(train(Corpus.from_text("a"), "wordpiece")).last_step == 0


def test_the_replay_takes_a_step_for_each_merge_used():
    tokenizer = train(sample_corpus("low"), "bpe", 17).tokenizer
    assert replay_animation(tokenizer, ["lowest", "low"], 5, "text").last_step == 5
    assert replay_animation(tokenizer, ["lowest"], 2, "text").last_step == 2


def test_search_finds_a_birth():
    run = train(sample_corpus("low"), "bpe")
    found = map(run.tokens_spelled, ("est", "est</w>", "ow", "l", "zz"))
    assert [list(map(run.birth, ids)) for ids in found] == [[2, 3], [3], [5], [0], []]


@pytest.mark.parametrize(
    ("algorithm", "preset", "forms"),
    [
        ("bpe", "sentencepiece", ["▁the", "the"]),
        ("bpe", "gpt2", ["Ġthe", "the"]),
        ("wordpiece", "bert", ["the", "##the"]),
    ],
)
def test_search_offers_each_form_of_a_word_with_the_commoner_first(algorithm, preset, forms):
    text = "so the the the the the the\n" * 9 + "(the (the bathe lathe tithe soothe"
    run = train(Corpus.from_text(text), algorithm, 1_000, preset=preset, rule="frequency")
    assert [run.vocabulary.pieces[id] for id in run.tokens_spelled("the")] == forms
    spelled = Counter(run.replayer_at(run.steps).encode(text))
    assert all(run.final_counts[id] == spelled[id] for id in run.tokens_spelled("the"))
    marked = max(forms, key=len)
    assert run.tokens_spelled(marked) == [run.vocabulary.ids[marked]]


@pytest.mark.parametrize(("rare", "options"), [("b▁c", {}), ("q", {"coverage": 0.95})])
def test_search_counts_tokens_after_a_character_outside_the_alphabet(rare, options):
    text = f"{rare} ab ab ab ab ab ab cd cd cd cd"
    run = train(Corpus.from_text(text), "bpe", 300, **options)
    assert [run.final_counts[run.tokens_spelled(word)[0]] for word in ("ab", "cd")] == [6, 4]


def test_a_tree_holds_each_merge_below_the_token():
    run = train(sample_corpus("low"), "bpe")
    dot = merge_tree_dot(run.vocabulary, [run.tree(run.vocabulary.ids["est</w>"])])
    assert Counter(dot.split())["->"] == 6
    assert all(label in dot for label in (r"est</w>\nmerge 3", r"est\nmerge 2", r"es\nmerge 1", '"</w>"'))


def test_the_score_table_and_the_contrast_with_bpe():
    run = train(sample_corpus("low"), "wordpiece")
    columns = pairs.score_columns(run.table(0), all_labels(run.vocabulary), "ratio", "##e ##s")
    row = [columns[name][0] for name in ("A", "B", "count(A,B)", "count(A)", "Fraction", "Frequency rank")]
    assert row == ["##e", "##s", 9, 17, "1/17", 1]
    assert "only 1/17, against 1/3" in pairs.contrast_with_bpe(run.table(0), run.vocabulary, "ratio")


def test_longest_match_shows_its_dead_end():
    tokenizer = WordPieceTokenizer.from_pieces(["a", "ab", "##bc"])
    assert "dead end" in attempts_html(tokenizer, "abc")
    assert match_animation(tokenizer, ["abc"]).last_step == 5  # abc, ab, ##c, the dead end, done


def test_longest_match_differs_from_replay():
    run = train(Corpus.from_counts({"xbc": 9, "ybc": 9, "ab": 2}), "wordpiece", 11, rule="frequency")
    assert run.tokenizer.tokenize("abc") == ["ab", "##c"]
    assert run.replayer_at(run.steps).tokenize("abc") == ["a", "##bc"]
    assert against_replay(run.tokenizer, run.replayer_at(run.steps), ["abc", "ab"]).count("<tr>") == 2
