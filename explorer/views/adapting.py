"""What extending or shrinking a tokenizer does: to held-out text, to one sentence, and to the embeddings."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from explorer.engine.adapting import Adaptation, Extension, Shrinking, TokenCounts
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.wording import counted, percent
from explorer.views import charts, markup, splits, tokens
from explorer.views.animation import Animation
from explorer.views.merging.merges import MOST_STEPS, merges_animation

_POINTS = 16
_CHIPS, _ROWS = 60, 7


def sizes_to_plot(low: int, high: int) -> list[int]:
    """Closer together at the low end, where the curve is steep."""
    return np.unique(low + np.round((high - low) * np.linspace(0, 1, _POINTS) ** 2).astype(int)).tolist()


def continued_animation(run: Extension) -> Animation:
    assert run.merging is not None
    start = run.base.vocab_size + run.characters
    characters = f" and {counted(run.characters, 'new character')}" if run.characters else ""
    return merges_animation(
        run.merging.run,
        opening=f"Words start as old tokens{characters}.",
        sizes=np.maximum.accumulate(np.append(start, run.merging.made + 1)),
    )


def gain_curve(run: Extension, counts: TokenCounts, width: int) -> charts.Chart:
    added = [size - run.base.vocab_size for size in counts.sizes]
    hover = "%{y:,} tokens with %{x:,} added, for %{customdata:,} parameters<extra></extra>"
    last = run.characters + min(run.merging.run.steps, MOST_STEPS) if run.merging else 0
    return _curve(
        added,
        counts,
        {"customdata": [count * width for count in added], "hovertemplate": hover},
        charts.axis("Tokens added", range=[0, max(added[-1], 1)]),
        charts.following(run.characters, last) if last > run.characters else [],
    )


def cost_curve(counts: TokenCounts, size: int, width: int) -> charts.Chart:
    hover = "%{y:,} tokens with a vocabulary of %{x:,}, and %{customdata:,} parameters<extra></extra>"
    chosen = {"type": "line", "x0": size, "x1": size, "yref": "paper", "y0": 0, "y1": 1}
    return _curve(
        counts.sizes,
        counts,
        {"customdata": [each * width for each in counts.sizes], "hovertemplate": hover},
        charts.axis("Tokens kept", range=[0, counts.sizes[-1]]),
        [chosen | {"line": {"color": charts.ORANGE, "width": 2}}],
    )


def _curve(
    x: list[int], counts: TokenCounts, details: dict[str, Any], xaxis: dict[str, Any], shapes: list[Any]
) -> charts.Chart:
    line = {"type": "scatter", "mode": "lines", "x": x}
    traces = [line | {"y": counts.tokens, "name": "Tokens", "line": {"color": charts.BLUE}, **details}]
    if any(counts.unknown):  # an unknown token stands for a whole word, and so flatters the count
        style = {
            "line": {"color": charts.RED, "dash": "dot"},
            "hovertemplate": "%{y:,} unknown<extra></extra>",
        }
        traces.append(line | {"y": counts.unknown, "name": "Of them unknown", **style})
    return charts.figure(
        traces,
        height=290,
        margin=charts.MARGINS | {"t": 30, "b": 55},
        showlegend=len(traces) > 1,
        xaxis=xaxis,
        yaxis=charts.axis("Tokens in the text", rangemode="tozero"),
        shapes=shapes,
    )


def outcome(run: Adaptation, texts: Sequence[tuple[str, TokenCounts]], width: int) -> str:
    """A tile for each text, by name, with its counts before and after; and one for the embeddings."""
    tiles = []
    for name, (_, (before, after), unknown) in texts:
        lost = f"; {unknown[0]:,} → {unknown[1]:,} unknown" if any(unknown) else ""
        tiles.append((name, f"{before:,} → {after:,} tokens", _change(before, after) + lost))
    rows = run.vocab_size - run.base.vocab_size
    arithmetic = f"{counted(abs(rows), 'row')}{' to train' * (rows > 0)}, if each is {width:,} wide"
    tiles.append(("Embedding parameters", f"{rows * width:+,}".replace("-", "−"), arithmetic))
    cells = (
        f"<div><small>{escape(name)}</small><b>{figure}</b><small>{escape(remark)}</small></div>"
        for name, figure, remark in tiles
    )
    return f"<div class='outcome'>{''.join(cells)}</div>"


def _change(before: int, after: int) -> str:
    if before == after:
        return "no change"
    return f"{percent(abs(after - before) / max(before, 1))} {'fewer' if after < before else 'more'}"


def before_and_after(run: Adaptation, sentence: str) -> str:
    """New tokens are lit, and dropped ones are struck out."""
    gone = set(run.dropped.tolist()) if isinstance(run, Shrinking) else set()
    old, new = run.base.encode(sentence), run.tokenizer.encode(sentence)
    before = [_chip(run.base.vocabulary, id, "struck" * (id in gone)) for id in old]
    after = [_chip(run.tokenizer.vocabulary, id, "lit" * (id >= run.base.vocab_size)) for id in new]
    return splits.rows([splits.Row("Before", "", before), splits.Row("After", "", after)])


def _chip(vocabulary: Vocabulary, id: int, classes: str) -> str:
    """A foreign script can be all bytes, so those are written short."""
    if vocabulary.kind(id) == "byte":
        return tokens.text_chip(tokens.hex_bytes(vocabulary.content(id)), "byte", vocabulary.pieces[id])
    return tokens.chip(vocabulary, id, classes)


def first_pieces(run: Extension) -> str:
    vocabulary, first = run.tokenizer.vocabulary, run.base.vocab_size
    groups = {
        "Characters that it lacked, the commonest first": range(first, first + run.characters),
        "New pieces, the most useful first": range(first + run.characters, run.vocab_size),
    }
    return "".join(
        markup.note(title) + _some(vocabulary, ids, _CHIPS) for title, ids in groups.items() if ids
    )


def what_goes(run: Shrinking) -> str:
    """The tokens that the corpus never uses, and then an even sample of those that it does."""
    vocabulary, (_, uses, parts) = run.base.vocabulary, run.ranking
    unused, used = run.dropped[uses[run.dropped] == 0], run.dropped[uses[run.dropped] > 0]
    named = [id for id in unused.tolist() if vocabulary.pieces[id]]
    html = ""
    if len(unused):
        html += markup.note(f"First, {counted(len(unused), 'token')} that the corpus never uses")
        html += _some(vocabulary, named, _ROWS if len(used) else _CHIPS // 2)
    if len(used):
        shown = used[np.unique(np.linspace(0, len(used) - 1, _ROWS).round().astype(int))]
        rows = (
            f"<tr><td>{tokens.chip(vocabulary, id, 'struck')}</td><td>{tokens.chips(vocabulary, own)}</td>"
            f"{markup.number_cells(f'{uses[id]:,}')}</tr>"
            for id, own in zip(shown.tolist(), parts.take(shown).rows(), strict=True)
        )
        least = f"{counted(len(used), 'token')} that the corpus uses least"
        html += markup.note(f"{'Then ' * bool(len(unused))}{least}. Some of them, in order:")
        head = markup.headings("Token", "Its parts") + markup.number_headings("Uses")
        html += markup.scrolling(markup.table(head, rows, "going"), text="Some of the tokens that go")
    return html


def token_table(run: Adaptation) -> dict[str, list[Any]]:
    """Every token that comes or goes."""
    old = run.base.vocabulary
    if isinstance(run, Shrinking):
        ids = run.dropped.tolist()
        labels = [tokens.label(old, id) for id in ids]
        return {"Old id": ids, "Token": labels, "Uses": run.ranking.uses[run.dropped].tolist()}
    ids = list(range(len(old), run.vocab_size))
    return {
        "Id": ids,
        "Token": [tokens.label(run.tokenizer.vocabulary, id) for id in ids],
        "Was": [" ".join(tokens.label(old, part) for part in run.old_ids[id]) for id in ids],
    }


def _some(vocabulary: Vocabulary, ids: Sequence[int], most: int) -> str:
    more = [f"<span class='muted'>and {len(ids) - most:,} more</span>"] if len(ids) > most else []
    chips = [tokens.chip(vocabulary, id) for id in ids[:most]]
    return f"<p class='some-tokens'>{tokens.row(chips + more)}</p>"
