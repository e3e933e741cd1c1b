"""The adapted tokenizer's folder. It is offered only once its library has given our ids with it."""

import streamlit as st

from explorer.engine.adapting import Adaptation
from explorer.engine.formats import TokenizersLibrary, Verification
from explorer.engine.formats.verification import compare
from explorer.engine.training import Progress
from explorer.engine.writers.id_map import USAGE
from explorer.engine.writers.transformers_folder import zipped
from explorer.ui import controls, saving, show
from explorer.ui.adapt.subject import Subject
from explorer.ui.inspect.export import sample_text


def offer(subject: Subject, run: Adaptation, command: str) -> None:
    """`command` does the same on the command line, with MODEL and FILE still to be filled in."""
    section = controls.folded("Download it for transformers", "adapt-export")
    if not section:
        return

    def build(_: Progress) -> tuple[bytes, Verification]:
        files = run.files()
        library = TokenizersLibrary(files["tokenizer.json"])
        return zipped(files), compare(run.tokenizer, library, sample_text(subject.held_out))

    with section:
        data, check = subject.run(("export", run.vocab_size), "Checking the folder in its library", build)
        if not check.ok:
            show.error(f"Not offered. {check.summary}")
            return
        saving.file_button("adapted.zip", data)
        show.notice(f"✓ {check.summary}")
        if run.vocab_size > run.base.vocab_size:
            effect = (
                "Old tokens keep their embeddings. New ones start as the mean of the old tokens that spell "
                "them, and need training: until then, the model does worse on any text that uses them."
            )
        else:
            effect = "The ids change, so the model must be resized before it is used with this tokenizer."
        show.note(f"Unpack the zip into a folder called adapted, and fit the model to it. {effect}")
        st.code(USAGE, "python", wrap_lines=True)
        if subject.is_held_out:
            show.note(
                "This is the tokenizer on this page, which never saw the held-out text. To use all of it:"
            )
            st.code(f"tokenizer-explorer {command} --output adapted/", "bash", wrap_lines=True)
