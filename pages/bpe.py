from explorer.ui import layout, model_panel, state
from explorer.ui.bpe import encoding, training

layout.heading("BPE")
opening = "training" if state.text("bpe.model", "trained:", 300).startswith("trained:") else "encoding"
view = layout.views("bpe.view", {"training": "Training", "encoding": "Encoding"}, opening)
model = model_panel.pick("bpe.model", "bpe")
{"training": training, "encoding": encoding}[view].view(model)
