"""The whole app under Streamlit's AppTest, which needs no browser."""

import streamlit as st
from streamlit.testing.v1 import AppTest


def app_for(visit, page="start"):
    st.cache_resource.clear()  # every AppTest has the same session id
    app = AppTest.from_string("from explorer.ui.shell import main\nmain()", default_timeout=120)
    app.session_state["visit"], app.session_state["next_page"] = visit, page
    return app
