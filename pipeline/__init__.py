"""Monte Carlo studies of Lee and Seo's extended Hawkes model of bid and ask prices.

The public names are listed in __init__.pyi. Each is imported on first use, so that `--help` and
workers load only what they need.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
