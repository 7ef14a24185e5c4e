"""Churn, weight change and other outcomes, and support messages."""
