"""Whether the diet words are real, and what a paper needs to say about them."""
