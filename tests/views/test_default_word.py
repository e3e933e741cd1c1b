import math

from explorer.engine import Corpus, train
from explorer.samples import sample_corpus
from explorer.views.examples import ambiguous_word, candidate_words
from tests.support import oracles


def test_the_best_path_of_the_default_word_is_drawn_less_than_half_the_time(prose):
    tokenizer = train(prose, "unigram").tokenizer
    word = ambiguous_word(candidate_words(prose), tokenizer, 0.5)
    weights = {
        tokenizer.vocabulary.pieces[id]: math.exp(0.5 * tokenizer.scores[id])
        for id in tokenizer.vocabulary.matchable_ids
    }
    paths = oracles.all_paths(f"▁{word}", weights).values()
    assert word in prose.documents[0].text and max(paths) / sum(paths) < 0.5


def test_a_script_without_spaces_gives_a_short_word():
    corpus = Corpus([d for d in sample_corpus("languages").documents if d.name == "chinese.txt"])
    assert 4 <= len(ambiguous_word(candidate_words(corpus), train(corpus, "unigram").tokenizer, 0.5)) <= 6


def test_a_corpus_with_no_fitting_word_gives_none():
    corpus = Corpus.from_counts({"12": 3, "ab": 1})
    assert ambiguous_word(candidate_words(corpus), train(corpus, "unigram").tokenizer, 0.5) is None
