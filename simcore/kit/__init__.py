"""All that a kind of your own imports. Every name here stays, in every later release.

docs/extending.md is the guide. Names load on first use, so keys.py pays for no numerical library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
