from explorer.ui import layout
from explorer.ui.compare import downloads, export, languages, lineup, scores, size, texts, vocabulary

VIEWS = {
    "text": ("Text", texts.side_by_side),
    "scores": ("Scores", scores.view),
    "size": ("Size", size.view),
    "languages": ("Languages", languages.view),
    "probes": ("Probes", texts.probes),
    "vocabulary": ("Vocabulary", vocabulary.view),
    "export": ("Export", export.view),
}

layout.heading("Compare")
view = layout.views("compare.view", VIEWS)
compared = lineup.assemble()
view(compared)
downloads.offer(compared)
