"""All that the pages share. With pages/, the only code that imports Streamlit."""
