"""The worked examples. A topic is a lesson whose steps have titles, and can each be opened alone."""

from explorer.lessons.worked import bpe, lattices, real, unigram, wordpiece

TOPICS = {module.TOPIC.name: module.TOPIC for module in (bpe, wordpiece, lattices, unigram, real)}
