"""Making and scoring taggers. Nothing here is needed to tag text."""
