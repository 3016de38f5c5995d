"""Moved."""

from .game import Caller

__all__ = ["Caller"]
