"""Turn food diaries into named food, meal and diet patterns. This is the whole public API."""

import lazy_loader

# Each name is imported from where `__init__.pyi` says on first use, so `--help` loads none of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
