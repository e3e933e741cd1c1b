from explorer.ui import layout, model_panel, controls, player, work
from explorer.views.merges import *

layout.heading("BPE")
layout.views("bpe.view", {"training": "Training", "encoding": "Encoding"})
m = model_panel.pick("bpe.model", "bpe")
film = work.remember(("film", m.key), lambda: merges_film(m.run))
player.play(
    "bpe.step",
    film,
    label="x",
    unit="Merge",
    autoplay=True,
    extra=sentence_states(m.run, "The unhappiest runner"),
)
