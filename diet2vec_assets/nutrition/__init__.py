"""Nutrient groups, targets and diet charts."""
