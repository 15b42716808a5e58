"""From the judges' opinions to a score per row, and a threshold.

For classes, the model is that a row has a fitting class, whose log-odds are a weighted sum of the
opinions, and is now and then recorded under another. The weights and the rates of such changes are
fitted together, and a row's score is the probability that it was changed. For a number, the score
grows with the row's distance from the prediction.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import softmax
from scipy.stats import rankdata

from ..core.progress import Progress

NUMERIC_THRESHOLD = 4.0  # usual errors

# Normal priors, as mean and spread. They decide where the data cannot, as when classes overlap.
_TOTAL_SAY, _SAY_SPREAD = 2.4, 1.0
_BIAS_SPREAD = 0.8
_ODDS_OF_CHANGE, _LOG_ODDS_SPREAD = 0.1, 0.4
# Two accounts are weighed: changes are equally common between all classes, or each pair differs.
_PAIR_SPREADS = (0.05, 1.2)

_RECOGNISED = 2.33  # the rank-sum z that chance exceeds once in a hundred times
_AT_HOME = 0.25  # the least share of a recognised class among the rows where it is expected
_UNRECOGNISED_SCALE = 0.1
_CLEARLY_WORSE = 0.4  # a full score needs a fit so far below the mean of the row's class
_ALWAYS_SPARED = 2  # rows in a class
_GENUINE_ROWS = 5  # what a class may hold, beyond twice the usual strays, and be mostly strays
_LEAST_THRESHOLD = 0.35


class Verdict(NamedTuple):
    """All but the last three have a value per row.

    Attributes:
        expected: the probability of each class, or the predicted number.
        say: each judge's share of the verdict.
        unrecognised: classes that the judges cannot tell from the others.
    """

    scores: np.ndarray
    expected: np.ndarray
    threshold: float
    say: np.ndarray
    unrecognised: list[int]


class _Fit(NamedTuple):
    cost: float
    say: np.ndarray
    fitting: np.ndarray  # (rows, classes), from the features alone
    changes: np.ndarray  # (fitting class, recorded class)


def judge_classes(
    opinions: np.ndarray, trust: np.ndarray, labels: np.ndarray, progress: Progress
) -> Verdict:
    """Return the verdict on `labels`, given `opinions` (judges, rows, classes that occur)."""
    opinions = opinions - opinions.mean(axis=2, keepdims=True)
    fits = [_fit(opinions, trust, labels, spread, progress) for spread in _PAIR_SPREADS]
    shares = softmax([-fit.cost for fit in fits])
    rows = np.arange(len(labels))
    scores, expected, say = np.zeros(len(labels)), np.zeros(opinions.shape[1:]), 0 * trust
    for share, fit in zip(shares, fits, strict=True):
        recorded = fit.fitting @ fit.changes
        unchanged = fit.fitting[rows, labels] * fit.changes[labels, labels]
        scores += share * (1 - unchanged / recorded[rows, labels])
        expected += share * recorded
        say = say + share * fit.say
    support = np.tensordot(say, opinions, 1)
    scores, unrecognised = _spare_rare_classes(scores, expected[rows, labels], support, labels)
    return Verdict(scores, expected, _threshold(scores), say / (say.sum() or 1), unrecognised)


def score_outvoted(margins: np.ndarray) -> np.ndarray:
    """Return the probability that a row was changed, and not `margins` more of its twins."""
    return 1 / (1 + _ODDS_OF_CHANGE**margins)


def _fit(
    opinions: np.ndarray, trust: np.ndarray, labels: np.ndarray, spread: float, progress: Progress
) -> _Fit:
    """Return the most probable weights, class biases and rates of change."""
    n_judges, _, n_classes = opinions.shape
    sizes = [n_judges, n_classes, 1, n_classes**2]
    common = np.log(_ODDS_OF_CHANGE / (n_classes - 1))
    means = np.repeat([0, 0, common, 0], sizes)
    means[:n_judges] = _TOTAL_SAY * trust / trust.sum()
    spreads = np.repeat([_SAY_SPREAD, _BIAS_SPREAD, _LOG_ODDS_SPREAD, spread], sizes)
    by_class = np.ascontiguousarray(opinions.transpose(0, 2, 1))  # sums over classes are quicker
    recorded, other = np.eye(n_classes)[labels], 1 - np.eye(n_classes)

    def unpack(deviations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        say, bias, rate, pairs = np.split(means + spreads * deviations, np.cumsum(sizes[:-1]))
        fitting = softmax(np.einsum("j,jcr->cr", say, by_class) + bias[:, None], axis=0)
        return say, fitting, softmax((rate + pairs.reshape(other.shape)) * other, axis=1)

    def cost(deviations: np.ndarray) -> tuple[float, np.ndarray]:
        progress(0)
        _, fitting, changes = unpack(deviations)
        joint = fitting * changes.take(labels, axis=1)
        likelihood = joint.sum(axis=0)
        joint /= likelihood
        excess, counts = fitting - joint, joint @ recorded
        pairs = (changes * counts.sum(axis=1, keepdims=True) - counts) * other
        slopes = np.einsum("jcr,cr->j", by_class, excess), excess.sum(axis=1), [pairs.sum()]
        gradient = np.concatenate([*slopes, pairs.ravel()]) * spreads + deviations
        return deviations @ deviations / 2 - np.log(likelihood).sum(), gradient

    bounds = [(-mean / _SAY_SPREAD, None) for mean in means[:n_judges]]  # no negative say
    bounds += [(None, None)] * (len(means) - n_judges)
    best = minimize(cost, 0 * means, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    say, fitting, changes = unpack(best.x)
    # Laplace's approximation: each rate that the data pins down is paid for.
    n_changed = fitting.sum(axis=1)[:, None] * changes * other
    price = np.log1p(spread**2 * n_changed).sum() / 2
    return _Fit(best.fun + price, say, fitting.T, changes)


def _spare_rare_classes(
    scores: np.ndarray, own: np.ndarray, support: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, list[int]]:
    """Return the scores without what is due to rarity, and the classes that are left unflagged.

    Every row of a rare class is improbable. It counts only if the class can be recognised and the
    row's `own` probability is below its classmates'. A class that is outnumbered even where it is
    likeliest has no place of its own, so its rows look like strays; they count only if the other
    classes hold about as many. A class is not spared if the other classes hold so many strays
    each that it may consist mostly of strays.
    """
    sizes = np.bincount(labels)
    totals = np.bincount(labels, own)
    worse = np.clip((1 - own / (totals / sizes)[labels]) / _CLEARLY_WORSE, 0.01, 1)
    recognised = np.array([_stands_out(s, labels == label) for label, s in enumerate(support.T)])
    # Many strays drown the test, but not a core of rows that the judges are sure of.
    sure = own > (1 + sizes[labels] / len(labels)) / 2
    recognised |= np.bincount(labels, sure) >= _GENUINE_ROWS
    # Weighted by itself, so that any number of strays does not hide a class's place.
    placed = np.bincount(labels, own**2) / totals > _AT_HOME
    strays = np.bincount(labels, scores * worse > 0.5)
    spared = np.ones(len(sizes), bool)
    for label, size in enumerate(sizes):
        elsewhere = strays[recognised & (np.arange(len(sizes)) != label)]
        if len(elsewhere) > 1 and elsewhere.sum() > 1 and size > _ALWAYS_SPARED:
            spared[label] = size > 2 * elsewhere.mean() + _GENUINE_ROWS
            placed[label] |= strays[label] <= 2 * elsewhere.mean()
    recognised &= placed
    scale = np.where(recognised[labels], worse, _UNRECOGNISED_SCALE * worse)
    scores = scores * np.where(spared[labels], scale, 1)
    return scores, np.flatnonzero(spared & ~recognised).tolist()


def _stands_out(support: np.ndarray, members: np.ndarray) -> bool:
    """Tell whether the members get more support than other rows, by Wilcoxon's rank-sum test."""
    n_rows, n_members = len(members), int(members.sum())
    excess = rankdata(support)[members].sum() - n_members * (n_rows + 1) / 2
    return excess > _RECOGNISED * (n_members * (n_rows - n_members) * (n_rows + 1) / 12) ** 0.5


def _threshold(scores: np.ndarray) -> float:
    """Return half the best expected F1, which is the cut that reaches it."""
    found = np.sort(scores)[::-1].cumsum()
    half = (found / (np.arange(1, len(found) + 1) + found[-1])).max()
    return round(max(float(half), _LEAST_THRESHOLD), 2)


def judge_numbers(opinions: np.ndarray, values: np.ndarray, tame: np.ndarray) -> Verdict:
    """Return the verdict on `values`, given `opinions` (judges, rows) and `judges.tamed` values.

    The score is the row's error in usual errors: robust standard deviations among the rows with
    a like prediction.
    """
    middle, unit = tame.mean(), tame.std()
    design, weight = (opinions.T - middle) / unit, np.ones(len(values))
    for _ in range(5):  # Huber's weights, so that the exceptions do not choose the judges
        say = nnls(design * weight[:, None], (tame - middle) / unit * weight)[0]
        expected = middle + unit * design @ say
        errors = np.abs(tame - expected)
        overall = max(float(_usual(errors)), unit / 50)  # of exact data, leave rounding unflagged
        weight = np.sqrt(1.5 * overall / np.maximum(errors, 1.5 * overall))
    groups = np.array_split(np.argsort(expected), int(np.clip(len(values) // 100, 1, 10)))
    middles = [np.median(expected[rows]) for rows in groups]
    local = np.interp(expected, middles, [_usual(errors[rows]) for rows in groups])
    scores = np.abs(values - expected) / np.maximum(local, max(overall / 2, unit / 50))
    return Verdict(scores, expected[:, None], NUMERIC_THRESHOLD, say / (say.sum() or 1), [])


def _usual(errors: np.ndarray) -> float:
    """Return the standard deviation of normal errors with the same 80th percentile."""
    return float(np.quantile(errors, 0.8)) / 1.2816
