"""One spelling for each genre."""

_UNKNOWN = ("unknown", "none", "n/a", "na", "?", "-", "unspecified", "unclassified")


def genre_name(written: str | None) -> str | None:
    """An unknown genre is no genre: its texts have nothing in common."""
    name = (written or "").strip().lower()
    return name if name and name not in _UNKNOWN else None
