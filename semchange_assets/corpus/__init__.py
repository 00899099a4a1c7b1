"""Finding, reading, dating and cleaning texts."""
