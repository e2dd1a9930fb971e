"""The recipe's segments as one more column, for the pages that draw."""

from core.segments.assigning import column_name, segment_column, with_segments
from core.segments.editing import active_segments, before
from core.table.table import Table
from ui.components.segment_jobs import worked_out
from ui.components.text import contained
from ui.state.work import need_table


def with_recipes_segments(table: Table) -> Table:
    """`table` has some of the prepared rows. It stays as it is without a segment step, and while a worker is at it."""
    workspace = need_table()
    dataset, place = workspace.dataset, active_segments(workspace.recipe)
    if place and not workspace.trial.idle(place.number):
        earlier = before(workspace.recipe, place.position)
        given = earlier, place.step, workspace.prepared
        with contained():
            if (
                found := worked_out("Putting the rows into their segments", segment_column, dataset, *given)
            ) is not None:
                return with_segments(table, found, (earlier.digest(), place.step.model_dump_json()))
    return table


def usual_colour(table: Table) -> str | None:
    """The segments, if the table has got them and there is no target."""
    workspace = need_table()
    name = column_name(workspace.prepared)
    return name if name in table.kinds and workspace.dataset.target is None else None
