"""Moved."""

from .db import mail_log_path

__all__ = ["mail_log_path"]
