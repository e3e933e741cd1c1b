"""What `show` returns: a page that a notebook displays, and that can be saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from explorer.engine import ExplorerError
from explorer.engine.errors import require_number
from explorer.engine.text.document import well_formed
from explorer.ui import saved_page
from explorer.ui.saved_page import Player

_HEIGHT = 520  # in pixels, until the page has fitted its frame to itself


@dataclass(frozen=True, repr=False)
class Picture:
    title: str
    content: str = ""  # markup
    player: Player | None = None  # goes under the content
    captions: Sequence[str] = ()

    @property
    def html(self) -> str:
        """The whole page."""
        content = self.content + (self.player.markup() if self.player else "")
        return well_formed(saved_page.page(self.title, content, filter(None, self.captions)))

    def save(self, path: str | Path) -> None:
        """Write one HTML file, which needs no server and no network."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise ExplorerError(f"A picture is saved as a web page, so end the name {path.name!r} in .html.")
        try:
            path.write_bytes(self.html.encode())
        except OSError as error:
            raise ExplorerError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error

    def opened_at(self, step: int | None) -> "Picture":
        if step is None:
            return self
        if not self.player:
            raise ExplorerError('This picture has no steps. Leave step out, or ask for view="steps".')
        require_number("The step", step, 0, self.player.animation.last_step)
        return replace(self, player=self.player._replace(step=int(step)))

    def titled(self, title: str | None) -> "Picture":
        return replace(self, title=well_formed(str(title or self.title)))

    def _repr_html_(self) -> str:
        """A frame of its own keeps each picture's styles and keys apart from the notebook's."""
        return (
            f'<iframe data-fit title="{escape(self.title)}" srcdoc="{escape(self.html)}" '
            f'style="width: 100%; height: {_HEIGHT}px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Picture: {self.title}>"
