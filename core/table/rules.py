"""A rule proposes a reading and gives its evidence. The recipe has the last word."""

from dataclasses import dataclass

from core.table.notes import Fix, Note
from core.table.options import ReadOptions, Rule


@dataclass(frozen=True)
class Guess:
    rule: Rule
    evidence: str
    """What the file shows, as a clause: `it holds only “1” and blanks`."""
    done: str
    """What the reading does, as a clause: `the blanks were read as 0`."""
    do: str
    undo: str
    """The labels of the buttons that take the reading and reverse it."""
    sure: bool = True
    """Whether to take it unasked. If not, it is only offered."""
    check: bool = False
    """Whether the user should look at it even when it is taken."""
    instead: str = "it was read as it stands"
    """What happens if it is not taken, as a clause."""

    def settled(self, options: ReadOptions, column: str | None = None) -> tuple[bool, Note]:
        """Whether the reading is taken, and the note that says so."""
        wanted, about = options.wants(self.rule, column), () if column is None else (column,)
        taken = self.sure if wanted is None else wanted
        switch = _Switch(self.undo if taken else self.do, {"rules": {self.rule: not taken}}, column)
        if taken:
            message = f"{self.evidence}, so {self.done}."
            return True, Note(message, about, self.check and wanted is None, switch, self.rule)
        return False, Note(f"{self.evidence}, but {self.instead}.", about, wanted is None, switch)


class _Switch(Fix):
    """Turns a rule on or off, and leaves the others as they are by then."""

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        return options.with_rules(self.changes["rules"], self.column)
