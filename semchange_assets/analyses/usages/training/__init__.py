"""Making the shipped encoder. Only `semchange rebuild-encoder` imports this."""
