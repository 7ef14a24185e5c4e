"""Assign, similar, swap and recommend."""

from diet2vec_assets.advice.advisor import Advisor as Advisor
