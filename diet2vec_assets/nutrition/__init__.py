"""Nutrient groups, targets and diet charts."""

import lazy_loader

# On first use, since `status` and `run` import this package only to list its assets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
