"""The browser rebuilds whatever changes place between two runs, and a rebuilt player loses its state."""

import pytest

from explorer.ui import work
from explorer.ui.choices import Choices
from explorer.ui.visit import Visit
from tests.support.app import app_for
from tests.support.views import EVERY_VIEW


def places(block, path=()):
    for index, child in getattr(block, "children", {}).items():
        yield (*path, index), child.type
        yield from places(child, (*path, index))


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW)
def test_a_view_is_laid_out_alike_whether_its_work_was_slow_or_is_cached(page, view, prose, monkeypatch):
    monkeypatch.setattr(work, "_QUIET_SECONDS", 0.001)  # so that even a small job shows its progress
    monkeypatch.setattr(work, "_GLANCE_SECONDS", 0.001)
    visit = Visit(Choices({f"{page}.view": view} if view else {}))
    visit.set_corpus("own", prose)  # whose results no other test has cached
    visit.choose_corpus("own")
    app = app_for(visit, page).run()
    assert not app.exception
    assert not view or app.get("button_group")[0].value == view
    first = list(places(app.main))
    app.session_state["next_page"] = page
    assert list(places(app.run().main)) == first
