"""Every selector for Streamlit's own markup, which is no public interface and may change with any release.

Stylesheets and scripts write `:--main`, and `expand` fills it in. A browser test checks that each one still
matches, and requirements.txt admits only the minor version that it was checked with.

Two other things depend on that version, and tests/browser checks them too: `run_every` in tab_sync.py makes
the browser rerun when it reconnects, and .streamlit/config.toml sets the age of cached messages.
"""

import re

HOOKS = {
    "app": ".stApp",
    "header": "[data-testid=stHeader]",
    "main": ".stMain",
    "main-block": "[data-testid=stMainBlockContainer]",
    "sidebar": "[data-testid=stSidebar]",
    "sidebar-header": "[data-testid=stSidebarHeader]",
    "sidebar-content": "[data-testid=stSidebarUserContent]",
    "sidebar-opener": "[data-testid=stExpandSidebarButton]",
    "block": "[data-testid=stVerticalBlock]",
    "block-wrapper": "[data-testid=stLayoutWrapper]",
    "element": ".stElementContainer",
    "element-toolbar": ".stElementToolbar",
    "stale": "[data-stale=true]",
    "heading": ".stHeading",
    "primary-button": "[data-testid^=stBaseButton-primary]",
    "input-hint": "[data-testid=InputInstructions]",
    "slider": "[data-testid=stSlider]",
    "table": "[data-testid=stDataFrame]",
    "graph": ".stGraphVizChart",
    "chart": ".stPlotlyChart",
}


def expand(source: str) -> str:
    return re.sub(r":--([a-z]+(?:-[a-z]+)*)", lambda hook: HOOKS[hook[1]], source)
