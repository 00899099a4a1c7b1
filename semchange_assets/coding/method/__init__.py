"""The statistics of coding, and following a hit through edits."""
