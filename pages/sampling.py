from explorer.ui import layout
from explorer.ui.sampling import views
from explorer.ui.unigram import source

VIEWS = {"histogram": "Histogram", "spread": "Spread", "epochs": "Epochs", "dropout": "BPE-dropout"}

layout.heading("Sampling")
match layout.views("sampling.view", VIEWS):
    case "histogram":
        views.histogram(source.pick())
    case "spread":
        views.spread(source.pick())
    case "epochs":
        views.epochs(source.pick())
    case "dropout":
        views.dropout(source.pick())
