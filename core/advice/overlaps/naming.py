"""Whether a column names entities, such as customers, or is a category or a measurement that new rows will share.

A grouped split scores lower on either, so only the column's name and the shape of the table can tell them apart.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.advice.sample import explained
from core.table.inference.kinds import ID_NAME

FEW_ROWS = 30
_ENTITY = re.compile(
    r"account|acct|animal|applicant|athlete|author|borrower|buyer|card|case|chick|child|client|cluster|company|cow"
    r"|cust|customer|device|dog|donor|driver|e?mail|employee|family|farm|firm|guest|herd|hh|hospital|household|ind"
    r"|individual|kunden?|litter|machine|member|mom|mother|mouse|owner|participant|patient|person|phone|pig|plant"
    r"|player|pupil|rat|respondent|school|seller|serial|session|speaker|student|subj|subject|teacher|tree|user|vin"
    r"|visitor|volunteer|worker"
)
_ORDINARY = re.compile(
    r"area|brand|breed|carrier|categor(y|ie)|channel|city|colou?r|country|county|currency|department|dest(ination)?"
    r"|diagnosis|district|education|genre|grade|industry|job|language|level|make|manufacturer|model|nation(ality)?"
    r"|neighbou?rhood|occupation|origin|post(al)?|profession|province|region|sector|species|state|status|title|town"
    r"|type|zip|zone"
)
_PERIOD = re.compile(r"age|date|day|hour|month|period|quarter|season|time|wave|week|year|yr")
_LABEL = re.compile(r"\s*(?<![a-z])(id|no|nr|num|number|name|code|key|ref|hash|address)$|(id|name|code|nr|nummer)$")


def _noun(name: str) -> str:
    """`customer` for `CustomerNo`, `userid` and `customer`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).lower().strip()
    return re.sub(r"^id ", "", _LABEL.sub("", words))


def is_ordinary(name: str) -> bool:
    """Also as an id: `country_id` is still a country."""
    return bool(_ORDINARY.fullmatch(_noun(name).rpartition(" ")[2]))


def is_period(name: str) -> bool:
    return bool(_PERIOD.fullmatch(_noun(name).rpartition(" ")[2]))


def is_named(name: str, numeric: bool) -> bool:
    """Whether the name is an id's or an entity's. The number `months_as_customer` is neither."""
    noun = _noun(name) if numeric else _noun(name).rpartition(" ")[2]
    return bool(ID_NAME.search(name) or _ENTITY.fullmatch(noun)) or name.lower() in ("id", "nr", "pid", "sid", "uid")


def may_be_entities(sizes: np.ndarray, numeric: bool) -> bool:
    """From how many rows each value has: few, or about equally many. Chance repeats only some of a measurement's."""
    even = (sizes**2).sum() <= FEW_ROWS * sizes.sum() or sizes.std() < 0.5 * sizes.mean()
    return bool(even and (not numeric or np.mean(sizes > 1) >= 0.7))


@dataclass(frozen=True, eq=False)
class Entities:
    """Some of a column's repeated values, each with its training rows."""

    codes: np.ndarray
    """From 0, in the order of the values."""
    others: pd.DataFrame
    """The other columns, as numbers or as the codes of their levels."""
    aims: np.ndarray
    sizes: np.ndarray
    """Of every value in the whole table."""

    @cached_property
    def ranks(self) -> np.ndarray:
        ranks = self.others.rank(pct=True).fillna(0).to_numpy()
        return ranks - ranks.mean(axis=0)

    @cached_property
    def constancies(self) -> np.ndarray:
        """For each other column, the share of its variance that lies between the entities."""
        return np.array([explained(self.codes, each[:, None]) for each in self.ranks.T])

    @property
    def usual_size(self) -> float:
        """How many rows a row's entity has."""
        return float((self.sizes**2).sum() / self.sizes.sum())

    def bear_on_the_target(self) -> bool:
        """Beyond chance, as it is or less its straight line in what varies within them, such as a chick's age."""
        rows, count = len(self.codes), self.codes.max() + 1
        least = max(0.05, 3 * np.sqrt(2 * count / rows / max(rows - count, 1)))
        if explained(self.codes, self.aims) >= least:
            return True
        varying = self.ranks[:, self.constancies < 0.5][:, : min(20, rows // 10)]
        return explained(self.codes, self.aims - varying @ np.linalg.lstsq(varying, self.aims, rcond=None)[0]) >= least

    def are_many_and_small(self) -> bool:
        """A category with many levels has some common ones."""
        return len(self.sizes) >= 60 and self.usual_size <= 12 and self.sizes.std() < 0.8 * self.sizes.mean()

    def are_copies(self) -> bool:
        """Nearly every one's rows are all alike."""
        different = len(np.unique(np.column_stack([self.codes, self.ranks, self.aims]), axis=0))
        return bool(different <= 1.05 * (self.codes.max() + 1))

    def are_equal(self) -> bool:
        return bool(np.bincount(self.sizes).max() >= 0.8 * len(self.sizes)) and self.usual_size <= FEW_ROWS

    def have_traits(self) -> bool:
        """Several other columns stay the same within each, and together tell most of them apart."""
        traits = self.others.loc[:, self.constancies > 0.97]
        told = len(traits.drop_duplicates()) if traits.shape[1] >= 2 else 0
        return self.usual_size <= FEW_ROWS and told >= 0.5 * (self.codes.max() + 1)

    def are_a_panel(self) -> bool:
        """Another column, such as the visit, hardly repeats within any, though by chance it often would."""
        sizes = np.bincount(self.codes)
        for _, column in self.others.items():
            waves = pd.factorize(column, use_na_sentinel=False)[0]
            chance = (sizes * (sizes - 1)).sum() * ((np.bincount(waves) / len(waves)) ** 2).sum()
            if chance >= 30 and waves.max() < min(len(self.sizes), 3 * sizes.max()):
                met = np.unique(self.codes * (waves.max() + 1) + waves, return_counts=True)[1]
                if (met * (met - 1)).sum() <= 0.05 * chance:
                    return True
        return False

    def are_unordered(self) -> bool:
        """A measurement says as much of its neighbours' values as of its own; a number that is a name does not."""

        def jumps(centred: np.ndarray) -> bool:
            return explained(self.codes // 4, centred) < 0.6 * explained(self.codes, centred)

        # Entities may be numbered in the order of the target. They then show in the other columns.
        traits = self.ranks[:, self.constancies > 0.85]
        return jumps(self.aims) or (
            bool(traits.size) and explained(self.codes, traits) - explained(self.codes // 4, traits) > 0.1
        )
