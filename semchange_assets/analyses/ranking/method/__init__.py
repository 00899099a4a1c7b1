"""The science, as functions over frames and arrays."""
