"""Unigram training beside the animation: its curves, one piece's history, and a round's table."""

import math
from collections.abc import Sequence
from typing import Any

from explorer.engine.unigram.history import History, Standing
from explorer.engine.wording import counted, signed
from explorer.views import charts, markup, tokens
from explorer.views.unigram import rounds
from explorer.views.unigram.probabilities import amount, precise_amount

_MOST_SIMILAR, _MOST_RESPLITS = 12, 4
_MOST_ROUNDS_TOLD = 12


def curves(history: History) -> charts.Chart:
    """A round spans one unit of the axis, with its EM passes spread across it."""
    x: list[float | None] = []
    likelihoods: list[float | None] = []
    sizes: list[int | None] = []
    names: list[str] = []
    for number, record in enumerate(history.rounds, 1):
        passes = len(record.log_likelihoods)
        x += [number - 0.5 + (index + 0.5) / passes for index in range(passes)]
        likelihoods += record.log_likelihoods
        sizes += [len(record.seeds)] * passes
        names += [f"Round {number}, EM pass {index + 1}" for index in range(passes)]
    shared = {"type": "scatter", "x": x, "text": names, "mode": "lines+markers"}
    traces: list[dict[str, Any]] = [
        shared
        | {
            "y": likelihoods,
            "name": "Log-likelihood going into each EM pass",
            "line": {"color": charts.GREEN},
        }
        | {"hovertemplate": "%{text}: %{y:,.1f}<extra></extra>"},
        shared
        | {"y": sizes, "name": "Pieces", "xaxis": "x2", "yaxis": "y2", "marker": {"symbol": "square"}}
        | {"line": {"color": charts.BLUE, "shape": "hvh"}, "hovertemplate": "%{text}: %{y:,}<extra></extra>"},
    ]
    last = len(history.rounds)
    ticks = {"dtick": math.ceil(last / 10), "range": [0.5, last + 0.5]}
    return charts.figure(
        traces,
        height=260,
        margin=charts.MARGINS | {"r": 80},  # on a phone, no axis fits between the two plots
        xaxis=charts.axis("Round", domain=[0, 0.46], **ticks),
        xaxis2=charts.axis("Round", domain=[0.56, 1], anchor="y2", **ticks),
        yaxis=charts.axis("Nats"),
        yaxis2=charts.axis("Pieces", anchor="x2", side="right", rangemode="tozero"),
        shapes=[shape for axis in ("x", "x2") for shape in charts.following(0.5, last + 0.5, axis)],
    )


def life_story(history: History, piece: str) -> str:
    story = history.story(piece)
    if not story:
        similar = history.similar(piece, _MOST_SIMILAR)
        longest = history.run.settings.max_piece_length
        assert longest is not None
        return (
            f"<p>{tokens.piece_chip(piece, classes='ghost')} was never a seed. A seed lies inside one word, "
            f"has at most {counted(longest, 'character')}, and is among the commonest substrings.</p>"
        ) + f"<p>Seeds that contain it: {rounds.chips(history, similar)}</p>" * bool(similar)
    last = story[-1]
    ending = {
        "protected": "is a character, so it is never pruned",
        "kept": "survived every round",
        "pruned": f"was pruned in round {last.round + 1}",
    }[last.fate]
    seen = counted(int(history.run.seeds.counts[history.seed_of[piece]]), "time")
    told = story if len(story) <= _MOST_ROUNDS_TOLD else [*story[: -1 : len(story) // 10 + 1], last]
    head = markup.headings("Round") + rounds.loss_heading(history)
    head += markup.number_headings("Rank", "Places") + markup.headings("Fate")
    rows = (
        f"<tr class='{'chosen' * (standing.fate == 'pruned')}'><td>{standing.round + 1}</td>"
        f"{rounds.loss_cells(history, standing)}<td class='number'>{standing.rank:,}</td>"
        f"<td class='number'>{history.cut(standing.round):,}</td><td>{standing.fate}</td></tr>"
        for standing in told
    )
    return (
        f"<p class='headline'>{rounds.chip(history, piece)} occurs {seen} and {ending}.</p>"
        f"{markup.scrolling(markup.table(head, rows, 'story'))}"
        f"{_working(history, last)}{_aftermath(history, last)}"
    )


def last_to_go(history: History, text: str) -> str:
    """A piece with a story to tell: of those in the text, the one pruned latest."""
    among = set(history.seeds_in(history.run.settings.splitter.split(text)).tolist())
    pruned = [
        record.seeds[history.order(round)[history.cut(round) :]]
        for round, record in enumerate(history.rounds)
    ]
    latest_first = [seed for seeds in pruned[::-1] for seed in seeds.tolist()] or [len(history.pieces) - 1]
    return history.pieces[next((seed for seed in latest_first if seed in among), latest_first[0])]


def piece_columns(standings: Sequence[Standing], cost: float | None) -> dict[str, list[Any]]:
    """`cost` is the run's token cost. A column with nothing in it is left out."""

    def prunable(name: str) -> list[float | None]:
        return [None if each.fate == "protected" else getattr(each, name) for each in standings]

    columns: dict[str, list[Any]] = {
        "Rank": [each.rank for each in standings],
        "Piece": [tokens.visible(each.piece) for each in standings],
        "Fate": [each.fate for each in standings],
        "Without it": [
            None if e.fate == "protected" else " ".join(map(tokens.visible, e.split)) for e in standings
        ],
        "Expected count": [each.expected_count for each in standings],
        "Uses": [each.uses for each in standings],
        "log p": [each.score for each in standings],
        "log p without it": prunable("split_score"),
        "Tokens added": prunable("tokens_added") if cost else [],
        "Loss": prunable("loss"),
        "Exact likelihood lost" if cost else "Exact loss": prunable("exact_likelihood_lost"),
    }
    return {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}


def _working(history: History, last: Standing) -> str:
    if last.fate == "protected":
        return ""
    uses, expected, pseudo = map(precise_amount, (last.uses, last.expected_count, last.pseudo_count))
    gap = f"{signed(last.score, 3)} − {signed(last.split_score, 3)}".replace("− −", "+ ")
    cost, lost = history.run.settings.token_cost, amount(last.likelihood_lost)
    lines = {
        "Uses": f"{expected} expected + {pseudo} pseudo-count = {uses}",
        "Likelihood lost" if cost else "Loss": f"{uses} × ({gap}) = {lost}",
    }
    if cost:
        added = precise_amount(last.tokens_added)
        lines["Tokens added"] = f"{uses} × {len(last.split) - 1} = {added}"
        lines["Loss"] = f"{lost} + {cost:g} × {added} = {amount(last.loss)}"
    listed = "".join(f"<dt>{name}</dt><dd>{line}</dd>" for name, line in lines.items())
    return (
        f"<p class='lead-in'>In round {last.round + 1}, each use would have to become "
        f"{rounds.chips(history, last.split)}</p>"
        f"<dl class='loss-working'>{listed}</dl>"
    )


def _aftermath(history: History, last: Standing) -> str:
    if last.fate != "pruned":
        return ""
    resplits = history.resplits_of_piece(last)[:_MOST_RESPLITS]
    if not resplits:
        return (
            "<p class='lead-in'>It was not on the best path of any of the commonest words that contain "
            "it.</p>"
        )
    return f"<p class='lead-in'>Its words now split like this:</p>{rounds.resplit_rows(history, resplits)}"
