"""Charts that are built when first asked for. Importing Altair is slow, and only HTML shows a chart."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from ..render.blocks import Build, Chart, DeferredChart, Table

if TYPE_CHECKING:
    import altair as alt


class DeferredCharts(Mapping[str, "alt.TopLevelMixin"]):
    """A report's charts by name."""

    def __init__(self, builders: Mapping[str, Build] | None = None) -> None:
        self._builders = dict(builders or {})
        self._built: dict[str, alt.TopLevelMixin] = {}

    def add(self, name: str, build: Build) -> None:
        self._builders[name] = build

    def block(self, name: str, caption: str, table: Table | None = None, *, is_small: bool = False) -> Chart:
        return DeferredChart(partial(self.__getitem__, name), caption, table, is_small)

    def __getitem__(self, name: str) -> "alt.TopLevelMixin":
        if name not in self._built:
            self._built[name] = self._builders[name]()
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._builders)

    def __len__(self) -> int:
        return len(self._builders)

    def __repr__(self) -> str:
        return f"<Charts: {', '.join(self) or 'none'}>"
