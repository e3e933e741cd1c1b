"""The app as a later release might be: every default is another, and so is every automatic size."""

import streamlit as st

from explorer.engine import training
from explorer.ui import application, state

flag, choice, number, text, strings = state.flag, state.choice, state.number, state.text, state.strings
size_range = training._size_range


def unless_private(read, changed):
    return lambda name, *rest: (read if name.startswith("tab.") else changed)(name, *rest)


def other_choice(name, options, default):
    options = list(options)
    others = [option for option in options if option != default and not str(option).startswith("hub:")]
    return choice(name, options, others[-1] if others else default)


def other_number(name, low, high, default):
    if default is not None and not name.endswith(".automatic.vocab_size"):
        default = low if default != low else high
    return number(name, low, high, default)


def other_sizes(spelled):
    sizes = size_range(spelled)
    if len(spelled.words) < 10:  # the start page's animation of four words is no setting
        return sizes
    return sizes._replace(default=sizes.minimum + (sizes.default - sizes.minimum) // 2)


state.flag = unless_private(
    flag, lambda name, default=False: flag(name, None if default is None else not default)
)
state.choice = unless_private(choice, other_choice)
state.number = unless_private(number, other_number)
state.text = unless_private(text, lambda name, default, longest: text(name, "another", longest))
state.strings = unless_private(
    strings, lambda name, default=(), most=100: strings(name, ["sample:bpe"], most)
)
training._size_range = other_sizes

app = st.App(application.main)
