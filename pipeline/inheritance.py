"""Which class gives an object each of its members.

The shipped classes have fast paths, which must not be taken where a user's subclass has overridden
the method that they stand in for.
"""

from functools import lru_cache


def is_shipped(definition: object) -> bool:
    """Whether a class, a function or an object's class is defined in this package."""
    return str(definition.__module__).partition(".")[0] == "hawkes_study"


def overrides(instance: object, *names: str) -> bool:
    """Whether a class from outside this package gives the instance any of these members."""
    return _overrides(type(instance).__mro__, names)


@lru_cache(maxsize=1024)
def _overrides(classes: tuple[type, ...], names: tuple[str, ...]) -> bool:
    givers = (next((cls for cls in classes if name in vars(cls)), None) for name in names)
    return any(cls and not is_shipped(cls) for cls in givers)


def is_newer(cls: type, name: str, than: str) -> bool:
    """Whether `name` is defined in a subclass of the class that defines `than`, within `cls`."""
    for ancestor in cls.__mro__:
        if than in vars(ancestor):
            return False
        if name in vars(ancestor):
            return True
    return False
