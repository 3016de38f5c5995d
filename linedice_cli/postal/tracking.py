"""Moved."""

from .apply import note_my_change, track

__all__ = ["note_my_change", "track"]
