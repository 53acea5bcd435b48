"""Results as people read them: Plotly figures, built as plain dictionaries, and tables of text."""
