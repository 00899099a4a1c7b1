"""A study's stages. Heavy libraries load only on building."""
