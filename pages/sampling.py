from explorer.ui import layout

layout.heading("sampling")
