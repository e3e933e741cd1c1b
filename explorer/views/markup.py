"""Small parts of HTML that many views share. Arguments are markup, unless they are called `text`."""

from collections.abc import Iterable
from html import escape


def note(text: str) -> str:
    return f"<p class='note'>{escape(text)}</p>"


def headings(*names: str) -> str:
    return "".join(f"<th>{name}</th>" for name in names)


def number_headings(*names: str) -> str:
    return "".join(f"<th class='number'>{name}</th>" for name in names)


def number_cells(*figures: str) -> str:
    return "".join(f"<td class='number'>{figure}</td>" for figure in figures)


def table(head: str, rows: Iterable[str], classes: str = "") -> str:
    return f"<table class='{classes}'><tr>{head}</tr>{''.join(rows)}</table>"


def scrolling(content: str, classes: str = "", text: str = "") -> str:
    """A frame that a keyboard can reach and scroll. `text` names it for a screen reader."""
    region = f" role='region' aria-label='{escape(text)}'" if text else ""
    return f"<div class='scroll {classes}' tabindex='0'{region}>{content}</div>"


def document(text: str, styles: str, body: str) -> str:
    """A whole page that needs no other file, with `text` as its title."""
    return (
        "<!doctype html><html lang='en'><head><meta charset='utf-8'>"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>"
        f"<title>{escape(text)}</title>{styles}</head>{body}</html>"
    )
