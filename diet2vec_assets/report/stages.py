"""This feature's assets."""

from diet2vec_assets.stages.stage import Stage

STAGES: list[Stage] = []
