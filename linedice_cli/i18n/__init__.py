"""What is said to people: messages as data, and the catalogues that put them into words."""

from .languages import (
    ENGLISH,
    Language,
    Message,
    Text,
    known_languages,
    language,
    listed,
    sentences,
)

__all__ = [
    "ENGLISH",
    "Language",
    "Message",
    "Text",
    "known_languages",
    "language",
    "listed",
    "sentences",
]
