from explorer.ui import layout
from explorer.ui.compare import downloads, languages, lineup, scores, size, texts, vocabulary

VIEWS = {
    "text": ("Text", texts.side_by_side),
    "scores": ("Scores", scores.view),
    "size": ("Size", size.view),
    "languages": ("Languages", languages.view),
    "probes": ("Probes", texts.probes),
    "vocabulary": ("Vocabulary", vocabulary.view),
}

layout.heading("Compare")
view = layout.views("compare.view", {name: label for name, (label, _) in VIEWS.items()})
compared = lineup.assemble()
VIEWS[view][1](compared)
downloads.offer(compared)
