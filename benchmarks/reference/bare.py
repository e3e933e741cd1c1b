"""The least that a Streamlit page can do."""

import streamlit as st

st.text(f"value {st.slider('Value', 0, 100, 50)}")
