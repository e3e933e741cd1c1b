"""A worksheet and its key for any seed. Each is one self-contained HTML file, and prints in black."""

from html import escape
from pathlib import Path
from random import Random
from string import ascii_lowercase

from explorer.lessons.exercises import KINDS, generate
from explorer.lessons.exercises.exercise import Blank, Exercise
from explorer.lessons.markup import paragraph, to_html
from explorer.lessons.quiz import QUESTIONS, Question
from explorer.views.markup import document

_QUIZ_QUESTIONS = 5
_DRAWN_FROM = QUESTIONS[:11]  # fixed, so that a seed's key always fits a worksheet that is already printed


def worksheet(seed: int, *, key: bool = False) -> str:
    """The same exercises as the Learn page shows for this seed, and some of the quiz."""
    parts = [(kind.title, _exercise(generate(name, seed), key)) for name, kind in KINDS.items()]
    for question in Random(f"quiz {seed}").sample(_DRAWN_FROM, _QUIZ_QUESTIONS):
        parts.append((question.text, _question(question, seed, key)))
    sections = "".join(
        f"<section><h2>{number}. {escape(title)}</h2>{body}</section>"
        for number, (title, body) in enumerate(parts, 1)
    )
    title = f"Tokenizers: {'key to ' * key}worksheet {seed}"
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    name = "" if key else "<p class='blank'>Name <span></span></p>"
    body = (
        f"<body><header><h1>{title}</h1>{name}</header><main>{sections}</main>"
        f"<footer>Tokenizer Explorer · Learn · Exercises · seed {seed}</footer></body>"
    )
    return document(title, f"<style>{style}</style>", body)


def _exercise(exercise: Exercise, key: bool) -> str:
    blanks = "".join(_blank(blank, key) for blank in exercise.blanks)
    return (
        f"{paragraph(exercise.question)}<div class='sides'><div>{exercise.given}</div><div "
        f"class='working'>{exercise.working if key else ''}</div></div><div class='blanks'>{blanks}</div>"
    )


def _blank(blank: Blank, key: bool) -> str:
    solution = to_html(" or ".join(blank.solutions)) if key else ""
    return f"<p class='blank'>{escape(blank.label)} <span>{solution}</span></p>"


def _question(question: Question, seed: int, key: bool) -> str:
    options = question.options(seed)
    listed = f"<ol type='a'>{''.join(f'<li>{escape(option)}</li>' for option in options)}</ol>"
    letter = ascii_lowercase[options.index(question.right)]
    return listed + (paragraph(f"**Answer: {letter}.** {question.reason}") if key else "")
