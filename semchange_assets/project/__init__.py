"""A project's settings, its bins, and the errors that users see."""
