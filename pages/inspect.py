from explorer.ui import layout, model_panel
from explorer.ui.inspect import export, live, stages, vocabulary

layout.heading("Inspect")
view = layout.views("inspect.view", {"stages": "Stages", "vocabulary": "Vocabulary", "export": "Export"})
live.receive()

if view == "stages":
    text = stages.editor()  # first, so that typing goes on while a model trains or fails to open
    stages.draw(model_panel.pick("inspect.model"), text)
elif view == "vocabulary":
    vocabulary.draw(model_panel.pick("inspect.model"))
else:
    export.draw(model_panel.pick("inspect.model"))
