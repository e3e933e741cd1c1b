import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    *(f"explorer.{name}" for name in ("processes", "engine", "samples", "views", "lessons", "ui")),
    "pages",
]
SOURCES = [path for folder in ("explorer", "pages") for path in sorted((ROOT / folder).rglob("*.py"))]


def layer(module):
    return next((number for number, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), None)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("own", LAYERS)
def test_imports_run_one_way(own):
    banned = {"streamlit"} if layer(own) < layer("explorer.ui") else set()
    banned |= {"plotly", "graphviz"} if own == "explorer.engine" else set()
    paths = [p for p in SOURCES if layer(".".join(p.relative_to(ROOT).with_suffix("").parts)) == layer(own)]
    assert paths
    wrong = [
        (path.name, name)
        for path in paths
        for name in imports(path)
        if (layer(name) or 0) > layer(own) or name.partition(".")[0] in banned
    ]
    assert not wrong


def test_the_engine_has_no_import_circle():
    """Imports inside functions count, and so does the `__init__` of any other package that is entered."""
    paths = sorted((ROOT / "explorer/engine").rglob("*.py"))
    modules = {
        ".".join(p.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): p for p in paths
    }
    graph = {
        module: {
            other
            for name in imports(path)
            for other in modules
            if f"{name}.".startswith(f"{other}.")
            and (
                not f"{module}.".startswith(f"{other}.")
                or (name.rpartition(".")[0] == other and name not in modules)
            )
        }
        for module, path in modules.items()
    }
    assert "explorer.engine.writers.saving" in graph["explorer.engine.tokenizer"]
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, which lists the circle


def test_a_sample_model_encodes_without_numba_or_other_libraries():
    script = (
        "import sys; from explorer.engine import load\n"
        "for name in 'bpe', 'wordpiece', 'unigram':\n"
        "    load(f'sample_models/models/{name}.json').encode('The lowest')\n"
        "print(sorted({'numba', 'tokenizers', 'sentencepiece', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"


def test_the_benchmarks_import_nothing_from_the_tests():
    names = [name for path in (ROOT / "benchmarks").rglob("*.py") for name in imports(path)]
    assert "benchmarks.measuring.print_table" in names
    assert not [name for name in names if name.partition(".")[0] == "tests"]
