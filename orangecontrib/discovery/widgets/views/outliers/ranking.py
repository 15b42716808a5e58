"""The columns of the ranked table, and the words for a result as a whole."""

from collections.abc import Callable

import numpy as np
from Orange.data import Variable

from ....core.wording import counted, figure, percent
from ....outliers import Exceptions
from ....outliers.finding import SATURATION
from ..plot import ACCENT, NEUTRAL
from ..table import Column


def score_meaning(found: Exceptions) -> tuple[str, str]:
    """Return the score's title on an axis, and a sentence on what it is."""
    if found.method == SATURATION:
        return "Score: weight", (
            "About how many literals are needed for this row's sake alone, when it was removed "
            "or else at the end."
        )
    if found.study.variable.is_continuous:
        return "Score: usual errors", (
            "How far the row's number is from the predicted one, in multiples of the usual error."
        )
    return "Score", "From 0 to 1: how likely it is that another class fits the row better."


def score_range(found: Exceptions) -> float:
    """Return the score at which the histogram and the bars end."""
    if found.method != SATURATION and found.study.variable.is_discrete:
        return 1.0
    highest = np.nanmax(found.scores)
    return float(np.ceil(np.clip(highest, 1.5 * found.threshold, 5 * found.threshold)))


def value_text(variable: Variable, value: float) -> str:
    """Return a class, or a predicted number with no more digits than it deserves."""
    plain = variable.is_continuous and not variable.is_time
    return figure(value) if plain else variable.str_val(value)


def summary(found: Exceptions) -> str:
    """Return how many rows are exceptions, and how well the judges predict."""
    n_flagged, n_rows, target = (
        int(found.flagged.sum()),
        len(found.study.values),
        found.study.variable,
    )
    if n_flagged:
        text = (
            f"{counted(n_flagged, 'exception')} in {n_rows:,} rows ({percent(n_flagged / n_rows)})."
        )
    else:
        text = f"No exceptions in {n_rows:,} rows. Lower the threshold to take the least fitting."
    if target.is_continuous:
        return f"{text} The judges explain {percent(max(found.skill, 0))} of the variance."
    return f"{text} The judges predict the class of {percent(found.accuracy)} of the rows."


def ranked_columns(
    found: Exceptions,
    ranking: np.ndarray,
    alternative: np.ndarray,
    threshold: Callable[[], float],
    mark: Callable[[int], str],
) -> list[Column]:
    """Return columns whose cells follow the threshold and the marks without being made anew."""
    data, target = found.study.data, found.study.variable
    scores, recorded, right = found.scores[ranking], found.recorded[ranking], score_range(found)
    conflicts, alternative = found.n_conflicts[ranking], alternative[ranking]

    def suggestion(rank: int) -> str:
        text = value_text(target, alternative[rank])
        return text if scores[rank] > threshold() else f"({text})"

    def bar(rank: int) -> list:
        return [(min(scores[rank] / right, 1), ACCENT if scores[rank] > threshold() else NEUTRAL)]

    columns = [
        Column("Row", "Its number in the data.", lambda n: f"{ranking[n] + 1}", lambda: ranking)
    ]
    if names := [meta for meta in data.domain.metas if meta.is_string]:
        texts = data.get_column(names[0])
        tip = "The data's first column of text."
        columns.append(Column(names[0].name, tip, lambda n: str(texts[ranking[n]])[:40], wide=1))
    own = "Class" if target.is_discrete else "Value"
    tip = (
        "The likeliest other class, or the predicted number. It is in brackets if the row is not "
        "an exception."
    )
    columns += [
        Column(own, target.name, lambda n: target.str_val(recorded[n]), lambda: recorded),
        Column("Suggested", tip, suggestion, lambda: alternative),
        Column("Score", score_meaning(found)[1], lambda n: f"{scores[n]:.2f}", scores, bar),
    ]
    if conflicts.any():
        tip = f"How many rows have exactly the same features and another {own.lower()}."
        columns.append(Column.of("Conflicts", tip, conflicts, lambda n: f"{n:,}" if n else ""))
    tip = "What you decided about the row."
    return [*columns, Column("Mark", tip, lambda rank: mark(ranking[rank]), wide=1)]
