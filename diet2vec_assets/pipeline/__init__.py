"""The asset graph: what is stale, how it is built, and its Dagster definitions."""
