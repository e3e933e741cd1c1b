from explorer.ui import layout, start

layout.heading("Tokenizer Explorer")
start.welcome()
start.one_sentence_every_way()
start.growing_vocabulary()
start.cards()
