"""Engine data as HTML, figures, DOT and player animations. Pure functions, with no Streamlit."""
