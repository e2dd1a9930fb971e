"""Open findings in one sentence, to stand beside a score."""

from collections.abc import Sequence

from core.advice.finding import Finding
from core.phrases import listed


def caveat(findings: Sequence[Finding]) -> str:
    """Of ranked findings. It is empty if there are none."""
    titles: dict[str, list[Finding]] = {}
    for each in findings:
        titles.setdefault(each.title[0].lower() + each.title[1:], []).append(each)
    parts = [f"{title} ({names})" if (names := named(alike)) else title for title, alike in titles.items()]
    lead = "This score may be too good" if any(each.flatters for each in findings) else "The advisor has a remark"
    return f"{lead}: {'; '.join(parts)}." if parts else ""


def named(findings: Sequence[Finding], most: int = 5) -> str:
    """Their columns."""
    names = dict.fromkeys(name for each in findings for name in each.columns)
    return listed(names, most, longest=40) if names else ""
