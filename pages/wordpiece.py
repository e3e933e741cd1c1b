from explorer.ui import layout, model_panel, state
from explorer.ui.wordpiece import encoding, rules, scores

VIEWS = {
    "scores": ("Scores", scores.table_view),
    "plot": ("All pairs", scores.plot_view),
    "rules": ("Three rules", rules.view),
    "encoding": ("Encoding", encoding.view),
}

layout.heading("WordPiece")
opening = "scores" if state.text("wordpiece.model", "trained:", 300).startswith("trained:") else "encoding"
view = layout.views("wordpiece.view", {name: label for name, (label, _) in VIEWS.items()}, opening)
VIEWS[view][1](model_panel.pick("wordpiece.model", "wordpiece"))
