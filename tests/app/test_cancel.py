import streamlit as st
from streamlit.testing.v1 import AppTest


def two_jobs():
    from contextlib import suppress

    import streamlit as st

    from explorer.ui import state, work

    work.start_page()
    pressed = st.button("Cancel", on_click=work._press_cancel)  # as left on screen by the first job
    with suppress(state.Halt):
        for name in ["First", "Second"][: 2 if pressed or st.session_state.get("begun") else 1]:
            st.session_state["begun"] = True
            st.text(work.run(name, name, lambda _, name=name: f"{name} is done", size=None))


def test_cancel_stops_the_next_job_if_its_own_has_just_finished():
    st.cache_resource.clear()  # every AppTest has the same session id
    app = AppTest.from_function(two_jobs, default_timeout=120).run()
    app.button[0].click().run()
    assert [text.value for text in app.text] == ["First is done"]
    assert app.info[0].value.startswith("Second was cancelled")
    app.button[1].click().run()
    assert [text.value for text in app.text] == ["First is done", "Second is done"]
