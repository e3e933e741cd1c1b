import pytest

from explorer.ui.model_folder import left_out, tokenizer_name


@pytest.mark.parametrize(
    ("kept", "others"),
    [
        ("tokenizer.json tokenizer_config.json", "id_map.json resize_embeddings.py"),
        ("tokenizer.json tokenizer_config.json", "README.md vocab.json merges.txt"),
        (
            "vocab.json merges.txt added_tokens.json notes.txt",
            "config.json normalizer.json model.bin LICENSE",
        ),
        ("tokenizer.json spiece.model README.md records.json", ""),
        ("README.md records.json", "config.json"),
    ],
)
def test_only_a_models_other_files_are_left_out(kept, others):
    assert left_out(f"{kept} {others}".split()) == set(others.split())


@pytest.mark.parametrize("config", [b"", b"[]", b"\xff", b'{"model_type": 5}', b'{"model_type": "../a"}'])
def test_an_unfit_config_leaves_the_name_alone(config):
    assert tokenizer_name(config) == "tokenizer.json"


def test_an_ending_that_texts_have_too_needs_a_models_name():
    weights = {"pytorch_model-00001-of-00002.bin", "rust_model.ot", "optimizer.pt", "training_args.bin"}
    assert left_out([*weights, "europarl.pt", "train.en-pt.pt", "corpus.bin", "genesis.ot"]) == weights
