"""The hierarchy's assets, each declared beside its function. They run without Dagster."""
