"""Graded change and senses of chosen words, from a contextual model. Only `encoder` needs the extra."""
