from explorer.ui import layout
from explorer.ui.sampling import views
from explorer.ui.unigram import source

VIEWS = {
    "histogram": ("Histogram", views.histogram),
    "spread": ("Spread", views.spread),
    "epochs": ("Epochs", views.epochs),
    "dropout": ("BPE-dropout", views.dropout),
}

layout.heading("Sampling")
view = layout.views("sampling.view", VIEWS)
view(source.pick())
