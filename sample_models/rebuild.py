"""Train the sample models again: python sample_models/rebuild.py"""

import sys
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent
sys.path.insert(0, str(SAMPLES.parent))  # so that it runs in a checkout that is not installed

from explorer.engine import Corpus, Settings  # noqa: E402
from explorer.engine.formats import train_sentencepiece  # noqa: E402
from explorer.engine.training import train_with  # noqa: E402

OUR_MODELS = {
    "bpe.json": Settings("bpe"),
    "wordpiece.json": Settings("wordpiece"),
    "wordpiece-likelihood.json": Settings("wordpiece", rule="likelihood"),
    "unigram.json": Settings("unigram"),
}


def rebuild(folder: Path) -> None:
    corpus = Corpus.from_files(SAMPLES / "texts" / "prose.txt")
    ours = {name: train_with(corpus, settings).tokenizer for name, settings in OUR_MODELS.items()}
    reference = {"sentencepiece-unigram.model": train_sentencepiece(corpus, Settings("unigram"))}
    for name, tokenizer in (ours | reference).items():
        tokenizer.save(folder / name)
        print(f"{name}: {tokenizer.vocab_size:,} tokens")


if __name__ == "__main__":
    rebuild(SAMPLES / "models")
