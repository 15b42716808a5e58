"""Why a row does not fit: its telling values, a rule that it breaks, and its nearest rows.

Each compares two groups of the other rows: the row's class and the likeliest other one or, for a
numeric target, the two sides of a cut between the row's number and the predicted one.
"""

from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.literals import ABOVE, BELOW, CATEGORIES, EQUAL, IDENTIFIERS, NOT_EQUAL, Literal
from ..core.progress import Progress, span
from ..core.stats import wilson_interval
from ..subgroups.committee import dense
from ..subgroups.rules import Condition, wording
from ..subgroups.study import Study
from ..subgroups.thresholds import Bound, shortest_number
from .finding import Exceptions
from .space import centre, distances

_MAX_COLUMNS = 30  # the most telling ones are listed, and tried in the rule
_CUTS = 12  # tried on each side of the row's number
_CONDITIONS, _BEAM = 3, 10
_WORTH_A_CONDITION = 0.01
_SEARCHED_ROWS = 20_000


class Objection(NamedTuple):
    """A value of the row, and the share of each group that has it, or a number as far out."""

    column: int
    text: str
    own_share: float
    other_share: float
    ratio: float  # of the shares, smoothed


class BrokenRule(NamedTuple):
    """Conditions that the row meets, with counts of the other rows that meet them."""

    conditions: tuple[Condition, ...]
    size: int
    n_own: int
    n_other: int

    def __str__(self) -> str:
        return wording(self.conditions)


class Explanation(NamedTuple):
    """`own` and `other` name the two groups. `nearest` has rows of the data, by group or class.

    `compared` holds the target and the features of the row, and then of each of the nearest.
    """

    row: int
    own: str
    other: str
    objections: list[Objection]
    rule: BrokenRule | None
    nearest: list[int]
    compared: np.ndarray


def explain(found: Exceptions, row: int, progress_callback: Progress | None = None) -> Explanation:
    """Return what speaks against the target of the data's row with this number."""
    study = found.study
    if not study.usable[row]:
        raise InputError(f"Row {row} has no known '{study.variable.name}', so it was not judged.")
    place = int(study.usable[:row].sum())
    labels, own, other, names = _groups(study, place, found.alternative[row])
    labels[place] = -1
    objections = _objections(study, place, labels == own, labels == other, span(progress_callback))
    columns = [objection.column for objection in objections[:_MAX_COLUMNS]]
    places = [place, *_nearest(found, place, labels, [other, own])]
    return Explanation(
        row,
        *names,
        [o for o in objections[:_MAX_COLUMNS] if o.ratio > 1 and o.other_share > o.own_share],
        _broken_rule(study, place, columns, labels == own, labels == other),
        np.flatnonzero(study.usable)[places[1:]].tolist(),
        np.column_stack([study.values[places], dense(study.matrix[places])]),
    )


def _groups(
    study: Study, place: int, alternative: float
) -> tuple[np.ndarray, int, int, tuple[str, str]]:
    """Return a group per row, the row's group, the other one, and the names of the two."""
    variable, value = study.variable, study.values[place]
    if variable.is_discrete:
        own, other = int(value), int(alternative)
        names = variable.values[own], variable.values[other]
        return study.values.astype(np.intp), own, other, names
    # A wild number would put every other row on one side.
    others = np.delete(study.values, place)
    middle = np.clip((value + alternative) / 2, *np.quantile(others, [0.05, 0.95]))
    margin = min(abs(value - middle), abs(alternative - middle)) / 2
    cut = shortest_number(middle - margin, middle + margin, ABOVE)
    own, bound = int(value > cut), Condition(variable, ">", cut).value_text
    sides = f"≤ {bound}", f"> {bound}"
    return (study.values > cut).astype(np.intp), own, 1 - own, (sides[own], sides[1 - own])


def _objections(
    study: Study, place: int, own: np.ndarray, other: np.ndarray, progress: Progress
) -> list[Objection]:
    """Return one for each known value of the row, the most telling first."""
    grid, sizes = study.grid(), np.array([own.sum(), other.sum()])
    found = []
    for column, feature in enumerate(study.features):
        progress(column / len(study.features))
        values = grid.values(column)
        value = values[place]
        if np.isnan(value) or grid.arrays.kinds[column] == IDENTIFIERS:
            continue
        same = values == value
        tests = {"": same}
        if feature.is_continuous:
            sides = {" or more": values >= value, " or less": values <= value}
            tests = {text * bool((holds != same).any()): holds for text, holds in sides.items()}
        options = []
        for suffix, holds in tests.items():
            counts = [np.count_nonzero(holds & own), np.count_nonzero(holds & other)]
            # Two rows of the overall rate keep a small group from being decisive.
            smoothed = (np.array(counts) + 2 * np.count_nonzero(holds) / len(holds)) / (sizes + 2)
            options.append((smoothed[1] / smoothed[0], suffix, counts / np.maximum(sizes, 1)))
        ratio, suffix, (in_own, in_other) = max(options, key=lambda option: option[0])
        found.append(Objection(column, feature.str_val(value) + suffix, in_own, in_other, ratio))
    return sorted(found, key=lambda objection: -objection.ratio)


def _literals_of(study: Study, place: int, column: int) -> list[Literal]:
    """Return literals that hold for the row."""
    grid = study.grid()
    code, n_bins = int(grid.codes(column)[place]), int(grid.arrays.n_bins[column])
    if study.features[column].is_discrete:
        few = grid.arrays.kinds[column] == CATEGORIES and n_bins <= _CUTS
        others = [(column, NOT_EQUAL, other) for other in range(n_bins * few) if other != code]
        return [(column, EQUAL, code), *others]
    cuts = {BELOW: range(code, n_bins - 1), ABOVE: range(code - 1, -1, -1)}
    return [
        (column, operator, cut)
        for operator, codes in cuts.items()
        for cut in codes[:: len(codes) // _CUTS + 1]
    ]


def _broken_rule(
    study: Study, place: int, columns: list[int], own: np.ndarray, other: np.ndarray
) -> BrokenRule | None:
    """Search, by a beam, for the rule about the row that is surest to give the other group."""
    grid = study.grid()
    literals = [literal for column in columns for literal in _literals_of(study, place, column)]
    rows = np.delete(np.arange(grid.n_rows), place)[:: grid.n_rows // _SEARCHED_ROWS + 1]
    holds = np.array([grid.mask(literal)[rows] for literal in literals], np.float32)
    beam: list[list[int]] = [[]]
    best, surest = [], 0.0
    for _ in range(_CONDITIONS if literals else 0):
        covered = np.array([holds[rule].prod(axis=0) for rule in beam])
        sureness = wilson_interval((covered * other[rows]) @ holds.T, covered @ holds.T)[0]
        # Rules that are equally sure mostly cover the same rows, so one of them is enough.
        levels, firsts = np.unique(-np.nan_to_num(sureness), return_index=True)
        beam = [[*beam[n // len(literals)], n % len(literals)] for n in firsts[:_BEAM]]
        if -levels[0] > surest + _WORTH_A_CONDITION:
            best, surest = beam[0], -levels[0]
    conditions = tuple(_condition(study, literal) for literal in sorted(literals[n] for n in best))
    meets = study.mask(conditions)
    meets[place] = False
    rule = BrokenRule(conditions, *(int(np.sum(meets & rows)) for rows in (meets, own, other)))
    return rule if conditions and rule.n_other > max(rule.size / 2, 1) else None


def _condition(study: Study, literal: Literal) -> Condition:
    column, operator, code = literal
    if operator < BELOW:
        return study.condition(Bound(*literal))
    values, (low, next_top) = (
        study.grid().values(column),
        study.grid().tops[column, code : code + 2],
    )
    threshold = study.spell(column, low, values[values > low].min(initial=next_top), operator)
    return study.condition(Bound(column, operator, threshold))


def _nearest(found: Exceptions, place: int, labels: np.ndarray, first: list[int]) -> list[int]:
    """Return the two nearest rows of the `first` groups, then the nearest of each other one."""
    apart = distances(found.points, centre(found.points[place : place + 1]))
    nearest = []
    for label in dict.fromkeys([*first, *np.unique(labels[labels >= 0])]):
        rows = np.flatnonzero(labels == label)
        nearest += rows[np.argsort(apart[rows], kind="stable")[: 1 + (label in first)]].tolist()
    return nearest
