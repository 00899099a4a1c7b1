"""The senses of chosen words, as a contextual model reads their uses."""
