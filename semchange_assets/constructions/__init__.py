"""A construction's hits, their collocates, and how those cluster."""
