"""The `.plot()` method."""

from typing import Any

from .messages import require


class Plottable:
    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw on matplotlib axes (new ones by default) and return them.

        The options of each kind of object are those of its function in `consonant.plot`.
        """
        require("matplotlib", "plot")
        from consonant.plot import draw

        return draw(self, ax, **options)
