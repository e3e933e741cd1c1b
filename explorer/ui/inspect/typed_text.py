"""The text that the Read and Stages views share, and the token of it that is chosen."""

from explorer.engine.inspection.stages import Stages, follow
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import valid_utf8
from explorer.ui import controls, live, saving, show, state, work
from explorer.ui.models import Model
from explorer.views.inspect.stages import PAGE, tokens_csv

TEXT, TOKEN, ALLOW_SPECIAL = "inspect.text", "inspect.token", "inspect.allow_special"
LONGEST = LIMITS.text_characters + 1  # one too many, so that a longer text is refused and not cut
_MEMORY_A_BYTE = 400  # while a text is followed through the stages
EXAMPLES = {
    "Emoji": "A parrot 🦜 and a scientist 👩🏽\u200d🔬",
    "Partial UTF-8": "One character, several bytes: 鬱 𝄞 ꙮ",
    "Marks": "Café, Cafe\u0301, ﬁne, x² and नमस्ते",
    "Right to left": "שלום עולם and مرحبا بالعالم",
    "Code": "def area(r):\n    if r  > 0:\n\treturn 3.14 * r**2\n",
    "Numbers": "In 2024, 1234567 + 89 = 1,234,656",
    "Special tokens": "Plain text? <|endoftext|> </s> <unk> <mask> [SEP] [UNK]",
}


def current() -> str:
    return state.text(TEXT, "" if state.is_set(TEXT) else controls.current_sentence(), LONGEST)


def editor() -> str:
    """Call it before the model is picked, so that typing goes on while one trains or fails to open."""
    text = current()
    words = {"label": "Text to inspect", "placeholder": "Type or paste text"}
    live.mount("editor", TEXT, text, examples=list(EXAMPLES.items()), longest=LONGEST, **words)
    return text


def followed(model: Model, text: str) -> Stages:
    allow_special = state.flag(ALLOW_SPECIAL)
    return work.latest(
        (model.key, text, allow_special),
        lambda: follow(model.tokenizer, text, allow_special=allow_special),
        needs=memory_to_follow(text),
    )


def memory_to_follow(text: str) -> int:
    return _MEMORY_A_BYTE * len(valid_utf8(text))


def chosen(stages: Stages) -> int:
    """The token that was chosen or last typed, or else a long one, which has most to explain."""
    if not stages.ids:
        return 0
    longest = stages.longest_token(among=PAGE)
    if (caret := live.take_caret(TEXT)) is not None:
        state.put(TOKEN, longest if caret < 0 else stages.token_at(min(caret, len(stages.text))))
    return state.number(TOKEN, 0, len(stages.ids) - 1, longest)


def footer(model: Model, text: str) -> None:
    with show.settings("special", horizontal=True, vertical_alignment="center"):
        allow_special = controls.toggle(
            ALLOW_SPECIAL,
            "Read special tokens in the text",
            help="When off, text that spells a special token is plain text, as far as the library allows.",
        )
        saving.button(
            "Tokens as CSV",
            lambda: tokens_csv(model.tokenizer, text, allow_special=allow_special),
            "tokens.csv",
        )
    if model.tokenizer.note:
        show.note(model.tokenizer.note)
