from explorer.ui import layout, model_panel
from explorer.ui.unigram import estep, lattice, reference, source, training

VIEWS = {"lattice": "Lattice", "training": "Training", "estep": "E-step", "reference": "SentencePiece"}

layout.heading("Unigram")
match layout.views("unigram.view", VIEWS):
    case "lattice":
        lattice.view(source.pick())
    case "training":
        training.view(model_panel.pick("unigram.model", "unigram"))
    case "estep":
        estep.view(source.pick())
    case "reference":
        reference.view(model_panel.pick("unigram.model", "unigram"))
