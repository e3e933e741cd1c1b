"""A picture as one HTML file that needs no server. It holds the app's own stylesheets and player.

Notebooks fill it here. The app sends a blank one to the browser, where static/picture_html.js fills it.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

from explorer.ui.static_files import script, styles
from explorer.ui.streamlit_hooks import HOOKS
from explorer.views import markup
from explorer.views.animation import Animation


class Player(NamedTuple):
    animation: Animation
    label: str
    unit: str = "Step"
    step: int = 0
    extra: Any = None

    def markup(self) -> str:
        """The place where static/saved_page.js starts the player."""
        data = {"animation": self.animation.id, "last": self.animation.last_step, "value": self.step}
        data |= {"label": self.label, "unit": self.unit, "extra": self.extra}
        packed = base64.b64encode(self.animation.data).decode()
        return f'<div data-player="{escape(json.dumps(data))}" data-animation="{packed}"></div>'


def page(title: str = "", content: str = "", captions: Iterable[str] = ()) -> str:
    """`content` is markup. The title and the captions are text."""
    source = script("saved_page")
    # The browser is told to fetch nothing, and to run no script but this one.
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><link rel="icon" href="data:,">'
        + styles("saved")
    )
    body = (
        f"<body class='{_class_of('app')}'><main class='{_class_of('main')}'><h1>{escape(title)}</h1>"
        f"<div class='content'>{content}</div>"
        f"<footer class='ours'>{''.join(map(markup.note, captions))}</footer></main>"
        f"<script type='module'>{source}</script></body>"
    )
    return markup.document(title, head, body)


def picture(content: str, name: str) -> str:
    """Markup from `explorer.views`, inside the elements that the stylesheets expect around it."""
    return f"<div class='st-key-picture-{name}'><div class='ours'>{content}</div></div>"


def graph(svg: str, name: str, alt: str) -> str:
    drawing = f"<div class='{_class_of('graph')}' role='img' aria-label='{escape(alt)}'>{svg}</div>"
    return f"<div class='st-key-picture-{name}'>{drawing}</div>"


def _class_of(hook: str) -> str:
    return HOOKS[hook].removeprefix(".")
