"""Text for messages."""

from collections.abc import Iterable
from difflib import get_close_matches


def shorten(value: object, most: int = 120) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def choices(wrong: str, valid: Iterable[str]) -> str:
    """The valid names, led by the likeliest one."""
    by_lower_case = {name.lower(): name for name in valid}
    close = get_close_matches(wrong.lower(), by_lower_case, n=1)
    guess = f"Did you mean {by_lower_case[close[0]]}? " if close else ""
    return f"{guess}Valid choices: {', '.join(by_lower_case.values()) or 'none'}."
