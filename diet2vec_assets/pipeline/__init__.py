"""The one way to build: work out what is stale, and have Dagster materialize it."""
