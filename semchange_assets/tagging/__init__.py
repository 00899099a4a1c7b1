"""Tokens, sentences, modern spelling, parts of speech and lemmas."""
