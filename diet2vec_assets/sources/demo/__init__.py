"""Simulated food diaries with planted structure, in the plain layout."""

from diet2vec_assets.sources.demo.generate import simulate, write_demo

__all__ = ["simulate", "write_demo"]
