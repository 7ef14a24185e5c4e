"""The libraries that only this feature needs."""

from functools import partial

from diet2vec_assets import errors

needs_extra = partial(errors.needs_extra, "healthiness")
