from explorer.ui import controls, layout, show, state
from explorer.ui.compare import downloads, export, languages, lineup, picker, scores, size, texts, vocabulary
from explorer.ui.layout import View

VIEWS = {
    "text": View("Text", texts.view, "Where do they split a text differently?"),
    "scores": View("Scores", scores.view, "Which needs the fewest tokens?"),
    "size": View("Size", size.view, "What does a larger vocabulary buy?"),
    "languages": View("Languages", languages.view, "Which languages pay more?"),
    "vocabulary": View("Overlap", vocabulary.view, "How many pieces do they share?"),
}
MOVED = {
    "probes": {"compare.view": "text", "compare.example": state.peek("compare.probe") or "numbers"},
    "export": {"compare.view": "scores", "compare.exporting": True},
}

layout.heading("Compare")
view = layout.views("compare.view", VIEWS, moved=MOVED)
with show.settings(
    "compare-actions", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
):
    picker.mode_switch()
    state.tie("compare.exporting", state.peek("compare.view"))
    exporting = controls.toggle("compare.exporting", "Export one of them")
compared = lineup.assemble()
if exporting:
    layout.question("How do I use one of them in my own code?")
    export.offer(compared)
else:
    view(compared)
    downloads.offer(compared)
