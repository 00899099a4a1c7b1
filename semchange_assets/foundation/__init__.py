"""The assets that every analysis stands on: texts, tokens and vectors."""
