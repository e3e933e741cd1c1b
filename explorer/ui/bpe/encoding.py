"""BPE encoding: replay the merges on any text."""

import streamlit as st

from explorer.engine import BPETokenizer
from explorer.ui import controls, layout, pager, player, show, state, work
from explorer.ui.bpe import byte_level
from explorer.ui.models import Model
from explorer.ui.text_parts import part_to_show
from explorer.views import tokens
from explorer.views.merging.merge_tree import groups_that_fit, merge_tree_dot
from explorer.views.merging.replay import replay_animation

_PICTURES = {"replay": "Replay", "trees": "Merge trees"}
_TREE_ROOM = 980, 430  # pixels, on the smallest projector


def view(model: Model) -> None:
    tokenizer, bytes_as = model.tokenizer, byte_level.style(model)
    assert isinstance(tokenizer, BPETokenizer)
    learned = int(tokenizer.ranks.max(initial=-1)) + 1
    picture = layout.picture("bpe.encode.picture", _PICTURES) if state.projecting() else None
    with st.container(horizontal=True, gap="medium", key="text-to-encode"):
        text = controls.sentence("Text to encode")
        with show.settings("bpe-merges", width=260):
            merges = controls.slider("bpe.merges", "Use the first … merges", 0, learned, learned)
        with show.settings("bpe-bytes", width="content"):
            byte_level.style_control(model)
        words = part_to_show("bpe.window", tokenizer, text)
        word = _choose_word(words) if picture == "trees" else ""
    if picture == "trees":
        question = "Into which tokens do the merges split this word?"
        if not controls.guessing("bpe.reveal", "Reveal", question, about=(model.key, word, merges)):
            _trees(tokenizer, word, merges, bytes_as, _TREE_ROOM)
        return
    animation = work.remember(
        ("replay", model.key, tuple(words), merges, bytes_as),
        lambda: replay_animation(tokenizer, words, merges, bytes_as),
    )
    state.tie("bpe.encode.step", words)
    player.play("bpe.encode.step", animation, label="BPE encoding", rewinds=True)
    if not picture:
        with show.solution("trees"):
            with st.container(horizontal=True, gap="medium"):
                st.header("Merge trees", anchor=False, width="content")
                word = _choose_word(words)
            _trees(tokenizer, word, merges, bytes_as)


def _choose_word(words: list[str]) -> str:
    if len(words) == 1:
        return words[0]
    names = {word: tokens.shorten(tokens.visible(word)) for word in words}
    return controls.select(
        "bpe.tree.token", "Word", names, max(words, key=len), width=220, label_visibility="collapsed"
    )


def _trees(
    tokenizer: BPETokenizer, word: str, merges: int, bytes_as: str, room: tuple[int, int] | None = None
) -> None:
    trees = tokenizer.trees(word, merges)
    if room:
        groups = groups_that_fit(tokenizer.vocabulary, trees, bytes_as, room[0])
        trees = [trees[index] for index in groups[pager.choose("bpe.part", len(groups), word)]]
    dot = merge_tree_dot(tokenizer.vocabulary, trees, bytes_as, room)
    show.graph(dot, "merge-trees", "Each token of the word, above the two tokens that were merged to make it")
