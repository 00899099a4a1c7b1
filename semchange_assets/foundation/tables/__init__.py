"""The tables of texts, tokens and vectors."""
