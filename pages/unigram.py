from explorer.ui import layout
from explorer.ui.unigram import estep, lattice, reference, training

VIEWS = {
    "lattice": ("Lattice", lattice.view),
    "training": ("Training", training.view),
    "estep": ("E-step", estep.view),
    "reference": ("SentencePiece", reference.view),
}

layout.heading("Unigram")
view = layout.views("unigram.view", VIEWS)
view()
