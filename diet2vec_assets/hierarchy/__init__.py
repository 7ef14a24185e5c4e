"""The models. They take arrays and frames, and know no paths."""
