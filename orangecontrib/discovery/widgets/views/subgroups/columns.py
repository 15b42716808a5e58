"""The columns of the rules table and of the supporting factors, with what each measure means."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Variable

from ....core.wording import amount, figure, p_value, percent
from ....subgroups import Check, Factor, Rule, SubgroupModel
from ....subgroups.rules import HIGH, is_calendar, wording
from ..plot import ACCENT, NEUTRAL, value_color
from ..table import Column

#: For each quality measure: its name in the list, its column's title, and its meaning.
QUALITIES = {
    "qg": (
        "Generalisation (qg)",
        "qg",
        "Positives covered, divided by the negatives covered plus g. "
        "A small g favours pure subgroups, a large g big ones.",
    ),
    "wracc": (
        "WRAcc",
        "WRAcc",
        "Weighted relative accuracy: the subgroup's share of all rows, "
        "times how far its precision (or mean) is from that of all rows.",
    ),
    "lift": (
        "Lift",
        "Quality",
        "How many times commoner the target is in the subgroup, whatever its size. "
        "For a numeric target, how far the subgroup's mean is from the overall mean.",
    ),
    "binomial": (
        "Binomial",
        "z",
        "How many standard errors the subgroup's precision (or mean) is from that of all rows.",
    ),
}


def sides(variable: Variable, target: str) -> tuple[str, str]:
    """Return the names of the positives and of the negatives."""
    if variable.is_continuous:
        above, below = f"{variable.name} above the mean", f"{variable.name} below the mean"
        return (above, below) if target == HIGH else (below, above)
    others = [value for value in variable.values if value != target]
    negatives = f"= {others[0]}" if len(others) == 1 else f"≠ {target}"
    return f"{variable.name} = {target}", f"{variable.name} {negatives}"


def show_mean(variable: Variable, mean: float) -> str:
    """Return a mean in the variable's own terms."""
    return variable.str_val(round(mean)) if is_calendar(variable) and mean == mean else figure(mean)


def rule_columns(
    model: SubgroupModel, p_values: np.ndarray | None, checks: Sequence[Check] | None
) -> list[Column]:
    """Return the columns for the model's rules. `p_values` is None while they are computed."""
    rules, variable = model.rules, model.domain.class_var
    largest = max((rule.size for rule in rules), default=0) or 1
    colors = {rule.target: value_color(variable, rule.target) for rule in rules}

    def figures(title: str, field: str, show: object, tip: str) -> Column:
        return Column.of(title, tip, [getattr(rule, field) for rule in rules], show)  # type: ignore[arg-type]

    columns = [
        Column(
            "Rule",
            "The conditions that the subgroup's rows all meet. An unknown value meets none.",
            lambda n: _rule_text(rules[n]),
            cell_tip=lambda n: describe(rules[n], variable),
            wide=True,
        ),
        Column(
            "Rows",
            "The rows covered: positives in colour, negatives in grey.",
            lambda n: "",
            key=np.array([rule.size for rule in rules]),
            bar=lambda n: [
                (rules[n].tp / largest, colors[rules[n].target]),
                (rules[n].fp / largest, NEUTRAL),
            ],
        ),
        figures("Pos.", "tp", amount, "True positives: the covered rows that have the target."),
        figures("Neg.", "fp", amount, "False positives: the covered rows that lack the target."),
        figures(
            "Precision", "precision", percent, "The share of the covered rows that are positive."
        ),
        figures("Recall", "recall", percent, "The share of all positives that the rule covers."),
        figures(
            "Lift", "lift", figure, "How many times commoner positives are here than in all rows."
        ),
    ]
    _, title, meaning = QUALITIES[model.options["quality"]]
    columns.append(figures(title, "quality", figure, meaning))
    if variable.is_continuous:
        tip = f"The subgroup's mean; for all rows it is {show_mean(variable, model.overall[0])}."
        means = [rule.outcome[0] for rule in rules]
        columns.insert(2, Column.of("Mean", tip, means, lambda mean: show_mean(variable, mean)))
    if len(model.targets) > 1:
        columns.insert(0, Column("Target", "What the rule describes.", lambda n: rules[n].target))
    known = np.full(len(rules), np.nan) if p_values is None else p_values
    columns.append(
        Column(
            "p",
            "The chance that the same search finds a rule this good when the target is shuffled. "
            "Below 0.05, chance is an unlikely explanation. Edited rules have none.",
            lambda n: "…" if p_values is None and not rules[n].edited else p_value(known[n]),
            known,
        )
    )
    return columns if checks is None else columns + _test_columns(checks, variable)


def _rule_text(rule: Rule) -> str:
    if rule.edited:
        return f"{rule.label}  [edited]"
    return (
        f"{rule.label}  [+{len(rule.equivalents)} equivalent]" if rule.equivalents else rule.label
    )


def _test_columns(checks: Sequence[Check], variable: Variable) -> list[Column]:
    numeric = variable.is_continuous
    estimates = np.array([c.rule.outcome[0] if numeric else c.rule.precision for c in checks])

    def show(value: float) -> str:
        return show_mean(variable, value) if numeric else f"{value:.0%}"

    def estimate(number: int) -> str:
        low, high = checks[number][1:3]
        if np.isnan(estimates[number]):
            return ""
        interval = "" if np.isnan(low) else f" ({show(low).rstrip('%')}–{show(high)})"
        return show(estimates[number]) + interval

    return [
        Column(
            "Test\npos. / neg.",
            "The positives and negatives that the rule covers in the test data.",
            lambda n: f"{amount(checks[n].rule.tp)} / {amount(checks[n].rule.fp)}",
            np.array([check.rule.size for check in checks]),
            cell_tip=lambda n: f"In the test data: {summary(checks[n].rule, variable)}",
        ),
        Column(
            "Test\nmean" if numeric else "Test\nprecision",
            "The figure on the test data, which the search never saw, with its 95% interval.",
            estimate,
            estimates,
        ),
        Column.of(
            "Test\np",
            "The chance of so large a difference from the other test rows if the rule meant "
            "nothing, corrected for the number of rules.",
            [check.p_value for check in checks],
            p_value,
        ),
    ]


def summary(rule: Rule, variable: Variable) -> str:
    """Return a rule's figures as a sentence."""
    if not rule.size:
        return "No row meets these conditions."
    overall = percent(rule.positives / (rule.positives + rule.negatives))
    mean = (
        f" Their mean is {show_mean(variable, rule.outcome[0])}." if variable.is_continuous else ""
    )
    return (
        f"{amount(rule.tp)} of {amount(rule.size)} rows ({percent(rule.precision)}) have "
        f"{sides(variable, rule.target)[0]}, against {overall} of all rows.{mean}"
    )


def describe(rule: Rule, variable: Variable) -> str:
    """Return a rule, its figures and its other wordings."""
    others = [f"The same rows: {wording(conditions)}" for conditions in rule.equivalents]
    return "\n".join([rule.label, summary(rule, variable), *others])


def factor_columns(factors: Sequence[Factor], tested: bool) -> list[Column]:
    """Return the columns for supporting factors."""

    def name(factor: Factor) -> str:
        if factor.value is not None:
            return f"{factor.variable.name} = {factor.value}"
        return f"{'higher' if factor.effect > 0 else 'lower'} {factor.variable.name}"

    def level(title: str, tip: str, levels: list[float]) -> Column:
        def text(number: int) -> str:
            if factors[number].value is None:
                return show_mean(factors[number].variable, levels[number])
            return percent(levels[number])

        return Column(title, tip, text, np.array(levels))

    effects = np.abs([factor.effect for factor in factors])
    longest = effects[np.isfinite(effects)].max(initial=1.0)
    columns = [
        Column(
            "Factor",
            "A feature outside the rule on which its positives differ from all negatives.",
            lambda n: name(factors[n]),
            wide=True,
        ),
        level(
            "In the rule",
            "The mean or share among the rule's positives.",
            [f.inside for f in factors],
        ),
        level("Negatives", "The mean or share among all negatives.", [f.outside for f in factors]),
        Column(
            "Effect",
            "The difference in standard deviations: 0.2 is small, 0.5 medium and 0.8 large.",
            lambda n: figure(effects[n], 2),
            effects,
            bar=lambda n: [(min(effects[n] / longest, 1), ACCENT)],
        ),
    ]
    tip = "The chance of such a difference in the test data, corrected for the factors listed."
    return columns + [Column.of("Test p", tip, [f.p_value for f in factors], p_value)] * tested
