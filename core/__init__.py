"""All of Foldwise's computation. Nothing here imports Streamlit."""
