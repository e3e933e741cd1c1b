"""Lessons, exercises and reference material. Nothing here imports Streamlit."""
