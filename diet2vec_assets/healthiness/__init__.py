"""How healthy people perceive a food to be."""
