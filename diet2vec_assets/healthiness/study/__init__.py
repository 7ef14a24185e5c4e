"""The analyses of Gandhi and colleagues (2022), run on the user's own ratings."""
