"""Word senses from coordinations, and their history."""
