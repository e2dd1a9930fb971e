"""What a browser session holds, and how it is changed and kept."""
