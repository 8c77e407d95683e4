"""Plotly figures made from plain tables. Nothing here imports Streamlit, so reports use it too."""
