"""Assign, similar, swap and recommend."""
