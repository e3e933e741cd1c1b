"""Engine data as HTML, figures, DOT and player films. Pure functions, with no Streamlit."""
