"""Long rows of chips in pages and stretches."""

from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from explorer.views import paging, tokens


def chips_of(sizes):
    return [tokens.text_chip("x" * size) for size in sizes]


@given(st.lists(st.lists(st.integers(1, 6), max_size=30), min_size=1, max_size=4), st.integers(8, 40))
def test_pages_hold_every_chip_once_fit_their_room_and_turn_together(sizes, room):
    rows, starts = list(map(chips_of, sizes)), [[0, *accumulate(row)][:-1] for row in sizes]
    pages = paging.pages(rows, starts, room)
    for number, row in enumerate(rows):
        assert [chip for page in pages for chip in row[page[number]]] == row
        assert all(paging.width(*row[page[number]]) <= room + 1e-6 for page in pages)
    places = [sorted(s for row, part in zip(starts, page, strict=True) for s in row[part]) for page in pages]
    assert [place for page in places for place in page] == sorted(s for row in starts for s in row)


def test_a_stretch_says_where_it_leaves_chips_out():
    chips = [tokens.text_chip(letter) for letter in "abcdefgh"]
    assert paging.stretch(chips, 3, 30) == chips
    assert paging.stretch(chips, 3, 11) == [paging.ELLIPSIS, *chips[3:5], paging.ELLIPSIS]
    assert paging.stretch(chips, 7, 11) == [paging.ELLIPSIS, *chips[6:]]
