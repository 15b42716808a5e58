"""A nomogram as tables: contributions, the scoring table, odds ratios and single rows."""

from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from ..core.progress import Progress, silent
from . import ticks
from .bootstrap import Bootstrap, interval
from .effects import Curve
from .scales import Scales


def _titled(name: str, scales: Scales) -> str:
    return f"{name} ({scales.label})" if scales.per_class else name


def _results(scales: Scales, totals: np.ndarray) -> dict[str, np.ndarray]:
    results = {}
    for each in scales.of_each_class():
        results[_titled("Total", each)] = each.total(totals)[:, each.column]
        results[each.outcome_name] = each.outcome(totals)
    return results


def _numeric(names: list[str]) -> list[ContinuousVariable]:
    return [ContinuousVariable(name) for name in names]


def contributions_table(scales: Scales, rows: Table, progress_callback: Progress = silent) -> Table:
    """Return each row's points per variable, with its total and prediction as metas."""
    values = scales.nomogram.read(rows)
    nomogram = scales.nomogram.extended(values)
    all_scales, n_variables = scales.of_each_class(), len(nomogram.variables)
    names: list[str] = []
    parts = np.empty((len(rows), n_variables * len(all_scales)), order="F")
    totals = np.tile(nomogram.probe.base, (len(rows), 1))
    for index, effect in enumerate(nomogram.effects):
        progress_callback(index / n_variables)
        totals += (changes := effect(values[:, index]))
        for each in all_scales:
            parts[:, len(names)] = each.part_of_change(index, changes)
            names.append(_titled(nomogram.variables[index].name, each))
    results, source = _results(scales, totals), rows.domain
    taken = [variable.name for variable in (*source.class_vars, *source.metas)]
    names = get_unique_names_duplicates([*taken, *names, *results])[len(taken) :]
    features, added = _numeric(names[: parts.shape[1]]), _numeric(names[parts.shape[1] :])
    rows = rows.transform(Domain([], source.class_vars, source.metas)).to_dense()
    metas = np.column_stack([*results.values(), *([rows.metas] if source.metas else [])])
    domain = Domain(features, source.class_vars, [*added, *source.metas])
    table = Table.from_numpy(domain, parts, rows.Y, metas, rows.W, ids=rows.ids)
    table.name = "contributions"
    return table


def instance_table(scales: Scales, row: np.ndarray, totals: np.ndarray) -> Table:
    """Return one row of values, with its totals as points and a prediction."""
    nomogram = scales.nomogram
    results = _results(scales, totals[None])
    added = _numeric(get_unique_names(nomogram.probe.domain, list(results), equal_numbers=False))
    values = np.where(np.isinf(row), np.nan, row)[None]
    metas = np.column_stack(list(results.values()))
    table = Table.from_numpy(Domain(nomogram.variables, None, added), values, None, metas)
    table.name = "instance"
    return table


def points_table(scales: Scales, bootstrap: Bootstrap | None = None) -> Table:
    """Return the scoring table: the points of every category and of round values.

    Where one total decides, the last rows give the prediction at round totals.
    """
    nomogram, all_scales = scales.nomogram, scales.of_each_class()
    labels, blocks = [], []
    for index in np.flatnonzero(scales.has_effect).tolist():
        entries = [*(scales.levels(index) or _round_values(scales, index)), (np.nan, "unknown")]
        values, columns = np.array([value for value, _ in entries]), []
        labels += [(nomogram.variables[index].name, text) for _, text in entries]
        for each in all_scales:
            columns.append(each.part(index, values))
            if bootstrap is not None:
                refits = bootstrap.contributions(index, values) + nomogram.means[index]
                columns.extend(interval(each.part_of_change(index, refits)).T)
        blocks.append(np.column_stack(columns))
    kinds = [scales.unit, *(["95% low", "95% high"] if bootstrap is not None else [])]
    names = [_titled(kind, each) for each in all_scales for kind in kinds]
    numbers = np.vstack([np.empty((0, len(names))), *blocks])
    low, high = scales.total_range()
    if not scales.per_class and high > low:
        points = np.array(ticks.multiples(low, high, ticks.round_step((high - low) / 30)))
        ending = np.full((len(points), len(names) + 1), np.nan)
        ending[:, 0] = points
        ending[:, -1] = scales.outcome(scales.totals_at(points, nomogram.baseline))
        numbers = np.vstack([np.column_stack([numbers, np.full(len(numbers), np.nan)]), ending])
        names.append(scales.outcome_name)
        labels += [("Total", ticks.number(total)) for total in points]
    domain = Domain(_numeric(names), None, [StringVariable("Variable"), StringVariable("Value")])
    table = Table.from_numpy(domain, numbers, None, np.array(labels, object).reshape(-1, 2))
    table.name = "points"
    return table


def _round_values(scales: Scales, index: int) -> ticks.Ticks:
    curve, found = scales.nomogram.effects[index], []
    assert isinstance(curve, Curve)
    whole, is_time = scales.nomogram.whole[index], scales.nomogram.variables[index].is_time
    for found in ticks.tick_sets(curve.low, curve.high, bool(whole), is_time):
        if len(found) >= (6 if curve.is_straight else 15):
            break
    return found or [(curve.low, scales.value_text(index, curve.low))]


@dataclass(frozen=True)
class Contrast:
    """What a change of one variable does, all else being equal."""

    variable: str
    change: str
    estimate: float
    low: float
    high: float


def contrasts(scales: Scales, bootstrap: Bootstrap | None = None) -> list[Contrast]:
    """Return odds ratios if the model adds up log odds, and otherwise differences.

    Categories are set against the commonest. A number goes from its lower to its upper quartile;
    a straight effect is also given per unit, or per a power of ten that suits its spread. With more
    than two classes, the odds are those of the scales' class against `rival(scales)`.
    """
    nomogram, found = scales.nomogram, []
    direction = np.zeros(len(nomogram.baseline))
    direction[scales.column] = scales.sign
    if (other := rival(scales)) is not None:
        direction[nomogram.classes.index(other)] = -1
    for index in np.flatnonzero(scales.has_effect).tolist():
        pairs = _compared(scales, index)
        values = np.array([[start, end] for _, start, end, _ in pairs]).ravel()
        divisors = np.array([[divisor] for *_, divisor in pairs])
        changes = nomogram.effects[index](values) @ direction
        numbers = np.full((len(pairs), 3), np.nan)
        numbers[:, 0] = changes[1::2] - changes[::2]
        if bootstrap is not None:
            refits = bootstrap.changes(index, values) @ direction
            numbers[:, 1:] = interval(refits[1::2] - refits[::2])
        with np.errstate(over="ignore"):
            numbers = (np.exp if nomogram.link.is_log_odds else np.array)(numbers / divisors)
        name = nomogram.variables[index].name
        found += [
            Contrast(name, p[0], *row) for p, row in zip(pairs, numbers.tolist(), strict=True)
        ]
    return found


def rival(scales: Scales) -> str | None:
    """Return the class that odds are against, where there are more than two."""
    if not (scales.per_class and scales.nomogram.link.is_log_odds):
        return None
    return scales.nomogram.classes[scales.position == 0]


def _compared(scales: Scales, index: int) -> list[tuple[str, float, float, float]]:
    """Return the name, the two values, and the divisor of each comparison."""
    nomogram = scales.nomogram
    effect, typical = nomogram.effects[index], nomogram.typical[index]
    if levels := scales.levels(index):
        at = (
            effect.edges[1:-1].searchsorted(typical, "right")
            if isinstance(effect, Curve)
            else typical
        )
        base, name = levels.pop(int(at))
        levels = [level for level in levels if level[0] not in nomogram.empty.get(index, ())]
        return [(f"{text} against {name}", base, value, 1) for value, text in levels] or [
            (f"unknown against {name}", base, np.nan, 1)
        ]
    assert isinstance(effect, Curve)
    low, _, high = nomogram.quartiles[:, index]
    if low == high:
        low, high = nomogram.lows[index], nomogram.highs[index]
    name = f"{scales.value_text(index, high)} against {scales.value_text(index, low)}"
    pairs = [(name, low, high, 1.0)]
    if effect.is_straight and high > low and not nomogram.variables[index].is_time:
        # A whole unit of troponin has odds of 1e50, and a single platelet 1.00.
        step = 1.0 if 0.1 <= high - low < 1000 else 10.0 ** np.floor(np.log10(high - low))
        per_step = f"per {'unit' if step == 1 else ticks.number(step)}"
        return [(per_step, low, high, (high - low) / step), *(pairs if high - low != step else [])]
    return pairs
