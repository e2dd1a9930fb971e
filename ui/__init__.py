"""Shared widgets and session state. With pages/, the only code that imports Streamlit."""
