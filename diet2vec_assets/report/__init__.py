"""The atlas, and the page for one person."""
