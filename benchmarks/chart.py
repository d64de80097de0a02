"""The results as a picture: a dot for each tool on each workload."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from benchmarks.results import Results
from benchmarks.suites import SUITES
from benchmarks.tables import Grid, grid_of

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_STYLES = {
    "sqlmine": ("#0072B2", "o"),
    "work-in-memory": ("#56B4E9", "o"),
    "pyfim-tuned": ("#D55E00", "s"),
    "pyfim-plain": ("#E69F00", "s"),
    "rusket": ("#009E73", "D"),
    "arules": ("#CC79A7", "^"),
    "mlxtend": ("#999999", "v"),
    "textbook-sql": ("#000000", "P"),
}
_PANELS = [
    ("duckdb", "seconds", 1, "seconds"),
    ("duckdb", "peak_bytes", 1e6, "peak memory, MB"),
    ("postgres", "seconds", 1, "seconds"),
]


def draw(results: Results, file: Path) -> None:
    panels = [
        (SUITES[name].title, grid, *about)
        for name, *about in _PANELS
        if (grid := grid_of(results, SUITES[name]))
    ]
    if not panels:
        return
    figure = Figure(figsize=(max(4.3 * len(panels), 7), 5.2), layout="constrained")
    legend = {}
    for axes, (title, grid, measured, unit, label) in zip(
        figure.subplots(ncols=len(panels), squeeze=False)[0], panels, strict=True
    ):
        _dots(axes, grid, measured, unit)
        axes.set_title(f"{title}: {label}", loc="left", fontweight="bold")
        handles, tools = axes.get_legend_handles_labels()
        legend |= dict(zip(tools, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=8, frameon=False)
    figure.suptitle("Further left is better. A hollow mark was stopped at its cap.", fontsize=10)
    figure.savefig(file, dpi=120)


def _dots(axes: Axes, grid: Grid, measured: str, unit: float) -> None:
    for tool, column in grid.items():
        colour, marker = _STYLES[tool]
        style = {"color": colour, "marker": marker, "linestyle": ""}
        axes.plot([], [], label=tool, **style)
        if tool == "sqlmine":
            style |= {"markersize": 10, "zorder": 3}
        for row, cell in enumerate(column.values()):
            if value := cell.median(measured):
                fill = "full" if cell.outcome == "done" else "none"
                axes.plot(value / unit, row, fillstyle=fill, **style)
    workloads = list(next(iter(grid.values())))
    axes.set_yticks(range(len(workloads)), workloads)
    axes.set_ylim(len(workloads) - 0.5, -0.5)
    axes.set_xscale("log")
    axes.xaxis.get_major_locator().set_params(subs=(1, 3))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
