"""The parts of the start page."""

from functools import cache

import streamlit as st

from explorer.engine import train
from explorer.engine.settings import ALGORITHMS
from explorer.samples import DEFAULT_SAMPLE, SAMPLES, ready_made, sample_corpus
from explorer.ui import layout, pager, player, show, state
from explorer.ui.learn.lessons import tour_button
from explorer.ui.start.rows import baselines, our_rows, sentence_box, your_text
from explorer.views import splits
from explorer.views.animation import Animation
from explorer.views.merging.merges import merges_animation

__all__ = ["cards", "get_ready", "growing_vocabulary", "one_sentence_every_way", "welcome", "your_text"]

_CARDS = {
    "bpe": "**BPE** joins the most frequent pair, again and again, and encodes by replaying those merges.",
    "wordpiece": "**WordPiece** joins the pair that belongs together most, and encodes by longest match.",
    "unigram": "**Unigram** starts with too many pieces and prunes them, and encodes by the likeliest split.",
    "learn": "**New to this?** Short lessons guide you through each algorithm, with exercises after.",
}


def welcome() -> None:
    with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.write(
            "A language model never sees your letters. It sees *tokens*: numbered pieces of words.  \n"
            "BPE, WordPiece and Unigram are three ways to choose them. Click a token to see why it is there."
        )
        tour_button("Take the ten-minute tour")


def one_sentence_every_way() -> None:
    """The lessons' picture, which has the baselines and nothing to click."""
    sentence = sentence_box()
    subwords = [
        splits.by_tokenizer(row.model.label, row.remark, row.model.tokenizer, sentence)
        for row in our_rows(both_rules=True)
    ]
    parts = pager.for_rows("start.part", sentence, 1.6 * pager.LINE)  # the characters may wrap
    picture = splits.rows([*baselines(sentence), *subwords], parts)
    show.picture(picture, "splits")
    has_ends = "&lt;/w&gt;" in picture
    signs = "</w> ends a word, and ## continues one" if has_ends else "▁ is a space, and ## continues a word"
    show.note(f"All learned from: {state.corpus_label()}. {signs}.")


def growing_vocabulary() -> None:
    st.header("Watch BPE merge letters into tokens", anchor=False)
    player.play("start.step", _animation(), label="BPE on four words", unit="Merge", autoplay=True)


@cache
def _animation() -> Animation:
    return merges_animation(train(sample_corpus("low"), "bpe"))


def get_ready() -> None:
    """Do the page's work for the default corpus, which needs no visitor."""
    _animation()
    sample_corpus(DEFAULT_SAMPLE)
    for algorithm in ALGORITHMS if DEFAULT_SAMPLE == "mixed" else ():
        ready_made(algorithm).encode(SAMPLES[DEFAULT_SAMPLE].sentence)


def cards() -> None:
    for column, (page, text) in zip(st.columns(len(_CARDS), border=True), _CARDS.items(), strict=True):
        column.write(text)
        column.page_link(
            layout.page(page), label=f"Open {layout.PAGES[page]}", icon=":material/arrow_forward:"
        )
