"""Users' text, made fit to show."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a space for each character that a terminal obeys or that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)
