"""An ordinary Streamlit page: a slider, a chart and a table."""

import pandas
import streamlit as st
from plotly.graph_objects import Bar, Figure

value = st.slider("Value", 0, 100, 50)
heights = [(value * n) % 17 for n in range(20)]
st.plotly_chart(Figure(Bar(y=heights)))
st.dataframe(pandas.DataFrame({"n": range(20), "height": heights}))
