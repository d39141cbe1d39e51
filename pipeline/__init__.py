"""Monte Carlo studies of Lee and Seo's extended Hawkes model of bid and ask prices.

The public names are listed in __init__.pyi. Each is imported on first use, so that `--help` and
workers load only what they need. Even the loader waits, so that Ctrl-C is handled first.
"""


def __getattr__(name: str) -> object:
    import lazy_loader

    load, _, names = lazy_loader.attach_stub(__name__, __file__)
    globals()[name] = names if name == "__all__" else load(name)
    return globals()[name]


def __dir__() -> object:
    return __getattr__("__all__")
