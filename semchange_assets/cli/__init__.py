"""The `semchange` command."""
