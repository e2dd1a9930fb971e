"""What a user can override when a file is read. `None` leaves the matter to the reader."""

from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["numeric", "categorical", "boolean", "datetime", "text", "identifier"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["day", "month", "year"]
StrayRows = Literal["totals", "subtotals", "units", "footer", "headers"]
LayoutRule = Literal[
    "code_fence", "markdown_table", "arff", "comment_lines", "single_quotes", "header_rows", "numbered_header",
    "visible_sheet", "cover_sheet", "merged_cells", "value_labels", "missing_codes",
]  # fmt: skip
ValueRule = Literal[
    "tick_box", "letter_case", "sentinel", "placeholder", "apostrophes",
    "dotted_codes", "named_codes", "choice_lists", "row_counter",
    "short_amounts", "own_unit", "flags", "zero_dash", "limits", "percent_cells", "durations", "minutes", "time_of_day",
    "local_time", "century", "year_first", "months", "short_dates", "zone_names", "serial_dates",
    "month_first", "date_spellings",
]  # fmt: skip
Rule = LayoutRule | ValueRule
RULES: tuple[Rule, ...] = (*get_args(LayoutRule), *get_args(ValueRule))


class Frozen(BaseModel):
    """An immutable, validated record that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


class ColumnOptions(Frozen):
    kind: Kind | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    missing: tuple[str, ...] | None = None
    """The markers that mean missing here, in place of the file's and, among categories, of the usual ones.

    A blank always does. With none at all, nothing else does.
    """
    also_missing: tuple[str, ...] = ()
    """Markers that mean missing here, on top of all others."""
    merge: bool = False
    """Whether categories that differ only by case or spacing become one."""
    spellings: tuple[str, ...] = ()
    """Levels that keep this spelling, in whatever case the file has them."""
    rules: dict[ValueRule, bool | None] = {}
    """In place of the file's. None leaves a rule to the reader."""


class ReadOptions(Frozen):
    encoding: str | None = None
    separator: str | None = Field(None, min_length=1, max_length=1)
    """A space stands for any run of spaces."""
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0)
    """The line that holds the names, counted from 1; 0 if there is none."""
    skip_long_rows: bool = False
    drop: tuple[StrayRows, ...] = ()
    """The stray rows to leave out even where the file does not prove them."""
    keep: tuple[StrayRows, ...] = ()
    """Those to read as data even where it does."""
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    missing: tuple[str, ...] = ()
    """Markers that mean missing in every column, on top of the usual ones."""
    rules: dict[Rule, bool] = {}
    """The rules to follow even on weak evidence, and those not to follow."""
    columns: dict[str, ColumnOptions] = {}

    def of(self, column: str) -> ColumnOptions:
        return self.columns.get(column) or _NO_OPTIONS

    def with_column(self, column: str, **changes: Any) -> Self:
        columns = {**self.columns, column: self.of(column).but(**changes)}
        return self.but(columns={name: options for name, options in columns.items() if options != _NO_OPTIONS})

    def wants(self, rule: Rule, column: str | None = None) -> bool | None:
        own: dict[Any, bool | None] = {} if column is None else self.of(column).rules
        return own.get(rule, self.rules.get(rule))

    def with_rules(self, rules: dict[Any, bool | None], column: str | None = None) -> Self:
        if column is None:
            return self.but(rules=self.rules | rules)
        return self.with_column(column, rules=self.of(column).rules | rules)

    def keeping_strays(self) -> Self:
        """With every row that `drop` does not name, which is how options without `keep` were saved."""
        # To drop `totals` was then to drop the last row alone.
        kinds = ("subtotals" if "totals" in self.drop else "totals", "units", "headers")
        return self.but(keep=[kind for kind in kinds if kind not in self.drop])

    def with_first_names_and_kinds(self, target: str | None, formulas: bool) -> Self:
        """Without the rules that would rename the columns of the first release's recipes, or change their kinds.

        Those that only mend wrong values still apply, unless `formulas` may test for them. The target's classes merge.
        """
        mending = (
            "merged_cells",
            "percent_cells",
            "local_time",
            "century",
            "year_first",
            *(() if formulas else ("tick_box", "sentinel")),
        )
        first = self.but(rules={rule: False for rule in RULES if rule not in mending} | self.rules)
        return first.with_rules({"letter_case": None}, target) if target else first

    def layout_only(self) -> Self:
        """The options that decide how the file is cut into cells, without those that interpret the cells."""
        rules = {rule: wanted for rule, wanted in self.rules.items() if rule in get_args(LayoutRule)}
        return self.but(decimal=None, date_order=None, missing=(), rules=rules, columns={})


_NO_OPTIONS = ColumnOptions()
