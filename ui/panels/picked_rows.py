"""A chart in which rows can be selected, and those rows."""

from core.figures.style import Chart
from core.table.table import Table
from ui.components import charts


def show_with_rows(chart: Chart, name: str, table: Table) -> None:
    charts.show(chart, name)
