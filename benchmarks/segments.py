"""In Chromium: the Segments page on the coupon table against penguins, neither with a target."""

from benchmarks.browsing import app, browser, opening, working_on
from benchmarks.coupons import ROWS
from benchmarks.timing import at_most
from core.examples import EXAMPLES
from core.examples.coupons import coupons_csv
from core.recipe.recipe import Recipe
from core.table.source import Source
from ui.components.navigation import PAGES


def main() -> None:
    with browser() as context, app() as url:
        sources = EXAMPLES["wine"].source(), Source("coupons.csv", coupons_csv(ROWS)), EXAMPLES["penguins"].source()
        first, large, small = (working_on(context, url, source, Recipe()) for source in sources)
        opening(first, page := PAGES["segments"])  # so that neither pays for the imports
        at_most("Segments, first opening", (opening(large, page), opening(small, page)), 4)


if __name__ == "__main__":
    main()
