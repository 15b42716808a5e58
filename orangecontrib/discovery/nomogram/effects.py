"""Effects: what one variable adds to the totals, and tracing them from a model's answers.

A numeric effect is a run of cubic pieces, split until each equals the model. That holds lines,
steps, powers and splines exactly, and other curves to ten digits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .additivity import NotAdditiveError

Changes = Callable[[np.ndarray, np.ndarray], np.ndarray]  # variable and value -> totals

_FITTED, _CHECKED = [0, 0.25, 0.75, 1], [0.09, 0.42, 0.6, 0.92]
_NODES = np.array(_FITTED + _CHECKED)
_TO_CUBIC = np.linalg.inv(np.vander(_FITTED, increasing=True))
_AT_CHECKED = np.vander(_CHECKED, 4, increasing=True)
_PRECISION = 1e-10
_MAX_SPLITS = 20_000


@dataclass(frozen=True)
class Levels:
    """The effect of a categorical variable: `values` is categories x totals."""

    values: np.ndarray
    unknown: np.ndarray

    @cached_property
    def extent(self) -> np.ndarray:
        """2 x totals: the least and the greatest effect."""
        return _extent(self.values, self.unknown)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        table = np.vstack([self.values, self.unknown])
        return table[np.where(codes >= 0, codes, -1).astype(np.intp)]


@dataclass(frozen=True)
class Curve:
    """The effect of a numeric variable.

    Piece i holds for edges[i] <= x < edges[i + 1]. `cubics` is pieces x 4 x totals, in rising
    powers of the position within the piece, 0 to 1.
    """

    edges: np.ndarray
    cubics: np.ndarray
    unknown: np.ndarray

    @property
    def low(self) -> float:
        """The least value covered."""
        return float(self.edges[0])

    @property
    def high(self) -> float:
        """The greatest value covered."""
        return float(np.nextafter(self.edges[-1], -np.inf))

    @cached_property
    def is_steps(self) -> bool:
        """Whether every piece is constant."""
        return not self.cubics[:, 1:].any()

    @cached_property
    def is_straight(self) -> bool:
        """Whether the pieces make one line."""
        if self.cubics[:, 2:].any() or len(self.cubics) == 1:
            return not self.cubics[:, 2:].any()
        starts, end = self.cubics[:, 0], self.cubics[-1].sum(axis=0)
        shares = (self.edges[:-1, None] - self.low) / (self.high - self.low)
        line = starts[0] + shares * (end - starts[0])
        ends_meet = np.allclose(self.cubics[:-1].sum(axis=1), starts[1:], 0, 1e-8 * np.ptp(line))
        return ends_meet and np.allclose(starts, line, 0, 1e-8 * np.ptp(line))

    @cached_property
    def extent(self) -> np.ndarray:
        """2 x totals: the least and the greatest effect."""
        if self.is_straight or self.is_steps:
            last = self.cubics[-1:, 0] + self.cubics[-1:, 1]
            return _extent(np.concatenate([self.cubics[:, 0], last]), self.unknown)
        return _extent(self(self.outline(401)), self.unknown)

    def outline(self, n_even: int) -> np.ndarray:
        """Return ascending values that show the shape: evenly spaced, and both sides of a jump."""
        if self.is_straight:
            return np.array([self.low, self.high])
        gaps = np.abs(self.cubics[:-1].sum(axis=1) - self.cubics[1:, 0]).max(axis=1)
        jumps = self.edges[1:-1][gaps > 1e-6 * np.ptp(np.nan_to_num(self.cubics[:, 0]))]
        even = np.linspace(self.low, self.high, n_even)
        return np.unique(np.concatenate([even, jumps, np.nextafter(jumps, -np.inf)]))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        pieces = 0 if len(self.cubics) == 1 else self.edges[1:-1].searchsorted(values, "right")
        starts, cubics = self.edges[pieces], self.cubics[pieces]
        finite = np.isfinite(values)
        position = (np.where(finite, values, starts) - starts) / (self.edges[pieces + 1] - starts)
        result = cubics[..., 3, :]
        for power in (2, 1, 0):
            result = result * position[:, None] + cubics[..., power, :]
        if not finite.all():
            result[~finite] = np.where(np.isnan(values[~finite, None]), self.unknown, np.nan)
        return result


Effect = Levels | Curve


def _extent(found: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    found = np.concatenate([found, unknown[None]])
    return np.array([np.fmin.reduce(found, initial=0), np.fmax.reduce(found, initial=0)])


def trace(
    changes: Changes, seeds: dict[int, Sequence[float]], unknown: np.ndarray, noise: float
) -> dict[int, Curve]:
    """Return the curves of some variables, by index.

    `seeds` has each one's least value, greatest value, and any others at which to start a piece.
    `unknown` is variables x totals, and `noise` the rounding error of a total.
    """
    edges = {
        index: [*sorted({low, *(x for x in rest if low < x <= high)}), np.nextafter(high, np.inf)]
        for index, (low, high, *rest) in seeds.items()
    }
    if not edges:
        return {}
    owners = np.repeat(list(edges), [len(part) - 1 for part in edges.values()])
    starts = np.array([x for part in edges.values() for x in part[:-1]], float)
    ends = np.array([x for part in edges.values() for x in part[1:]], float)
    finest = np.zeros(len(unknown))
    finest[list(edges)] = [1e-17 * (part[-1] - part[0]) for part in edges.values()]
    kept, usual, n_splits = [], None, 0
    while len(owners):
        nodes = starts[:, None] + (ends - starts)[:, None] * _NODES
        nodes = np.minimum(nodes, np.nextafter(ends, -np.inf)[:, None])
        found = changes(np.repeat(owners, len(_NODES)), nodes.ravel()).reshape(*nodes.shape, -1)
        sizes = np.nan_to_num(np.abs(found)).max(axis=(1, 2))
        usual = np.median(sizes) if usual is None else usual
        allowed = _PRECISION * (sizes + usual) + noise
        # Far from zero, as dates are, a node's own rounding moves the effect too.
        rises = np.nan_to_num(np.ptp(found, axis=1)).max(axis=1)
        allowed += rises * np.minimum(8 * np.abs(np.spacing(ends)) / (ends - starts), 1e-6)
        cubics = _simplest(found[:, :4], allowed)
        errors = np.abs(_AT_CHECKED @ cubics - found[:, 4:]).max(axis=(1, 2))
        done = (errors <= 3 * allowed) | np.isnan(found).all(axis=(1, 2))
        done |= ends - starts < finest[owners]
        kept.append((owners[done], starts[done], cubics[done]))
        if (n_splits := n_splits + (~done).sum()) > _MAX_SPLITS:
            raise NotAdditiveError("Its effects are too irregular to draw.")
        owners, starts, ends = _quarters(owners[~done], starts[~done], ends[~done])

    owners, starts, cubics = map(np.concatenate, zip(*kept, strict=True))
    order = np.lexsort((starts, owners))
    owners, starts, cubics = owners[order], starts[order], cubics[order]
    same = ~cubics[1:, 1:].any(axis=(1, 2)) & (cubics[1:] == cubics[:-1]).all(axis=(1, 2))
    new = np.append(True, ~same | (owners[1:] != owners[:-1]))
    owners, starts, cubics = owners[new], starts[new], cubics[new]
    indices, firsts = np.unique(owners, return_index=True)
    return {
        index: Curve(np.append(starts[a:b], edges[index][-1]), cubics[a:b], unknown[index])
        for index, a, b in zip(indices.tolist(), firsts, [*firsts[1:], None], strict=True)
    }


def _simplest(found: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Return the cubics through pieces x 4 x totals; a line or a constant where that does."""
    rises = found - found[:, :1]
    cubics = _TO_CUBIC @ rises
    bends = np.abs(rises - np.array(_FITTED)[:, None] * rises[:, 3:]).max(axis=(1, 2))
    straight = bends <= allowed
    cubics[straight, 1], cubics[straight, 2:] = rises[straight, 3], 0
    cubics[np.abs(rises).max(axis=(1, 2)) <= allowed, 1:] = 0
    cubics[:, 0] = found[:, 0]
    return cubics


def _quarters(
    owners: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Halving would never end at a jump at zero, where numbers are densest.
    middles = np.where((starts < 0) & (ends > 0), 0, (starts + ends) / 2)
    edges = np.column_stack([starts, (starts + middles) / 2, middles, (middles + ends) / 2, ends])
    wide = edges[:, :-1] < edges[:, 1:]
    return np.repeat(owners, 4)[wide.ravel()], edges[:, :-1][wide], edges[:, 1:][wide]
