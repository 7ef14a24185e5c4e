"""Immutable builds on disk, and the DuckDB catalogue over them."""
