"""Two judges that need no folds: ridge regression, linear and with a Gaussian kernel.

What either predicts for a row when fitted to all the other rows follows exactly from one fit
of all of them. Large tables are judged in neighbourhoods, so time grows as the number of rows.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.linalg import get_lapack_funcs
from sklearn.utils.extmath import safe_sparse_dot

from ..core.progress import Progress
from ..core.threads import share_out
from ..subgroups.committee import dense
from .space import Points, neighbourhoods

_BLOCK_ROWS = 1000
_NARROW, _NARROW_BLOCK_ROWS = 300, 10_000  # with few coordinates, a linear fit can take more rows
_LINEAR_PENALTIES = (0.02, 0.1, 0.5, 2.5, 10.0)
_KERNEL_PENALTIES = (0.02, 0.1, 0.5, 2.5)
_SHARPNESS = 0.3  # of the kernel, per mean squared distance


def linear_judge(points: Points, targets: np.ndarray, progress: Progress) -> np.ndarray:
    """Return each row of `targets` (rows, outputs) as a plane through the others predicts it."""
    if points.shape[1] <= _NARROW:
        return _by_blocks(_plane, _NARROW_BLOCK_ROWS, points, targets, progress)
    return _by_blocks(partial(_through_kernel, False), _BLOCK_ROWS, points, targets, progress)


def kernel_judge(points: Points, targets: np.ndarray, progress: Progress) -> np.ndarray:
    """Return each row of `targets` as a smooth surface through the other rows predicts it."""
    return _by_blocks(partial(_through_kernel, True), _BLOCK_ROWS, points, targets, progress)


def _by_blocks(
    errors_of: Callable[[Points, np.ndarray], np.ndarray],
    size: int,
    points: Points,
    targets: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    predicted, blocks = targets.astype(float), neighbourhoods(points, size, progress)
    errors = share_out(lambda rows: errors_of(points[rows], targets[rows]), blocks, progress)
    predicted[np.concatenate(blocks)] -= np.concatenate(errors)
    return predicted


def _best(errors_at: Callable[[float], np.ndarray], penalties: Sequence[float]) -> np.ndarray:
    """Return the errors at the best penalty, lowering it for as long as that helps."""
    best = errors_at(penalties[-1])
    for penalty in penalties[-2::-1]:
        errors = errors_at(penalty)
        if (errors**2).sum() >= (best**2).sum():
            break
        best = errors
    return best


def _plane(points: Points, targets: np.ndarray) -> np.ndarray:
    """Return the leave-one-out errors from the covariance of the coordinates."""
    centred = dense(points)
    centred = centred - centred.mean(axis=0)
    centred /= np.sqrt(2 * (centred**2).sum() / len(centred)) or 1
    design = np.column_stack([centred, np.ones(len(centred))])
    variances, axes = np.linalg.eigh(design.T @ design)
    turned = design @ axes
    squares, loads = turned**2, turned.T @ targets

    def errors_at(penalty: float) -> np.ndarray:
        shrink = 1 / (variances + penalty)
        return (targets - turned @ (loads * shrink[:, None])) / (1 - squares @ shrink)[:, None]

    return _best(errors_at, _LINEAR_PENALTIES)


def _through_kernel(gaussian: bool, points: Points, targets: np.ndarray) -> np.ndarray:
    """Return the leave-one-out errors from the similarities of the rows."""
    similarity = safe_sparse_dot(points, points.T, dense_output=True)
    means = similarity.mean(axis=0)
    similarity -= means
    similarity -= (means - means.mean())[:, None]
    # Rows that are all alike differ only by rounding, which must not be blown up.
    similarity /= max(2 * similarity.diagonal().mean(), 1e-2 * abs(means.mean()), 1e-9)
    if gaussian:
        lengths = similarity.diagonal() / 2
        similarity -= lengths
        similarity -= lengths[:, None]
        similarity = np.exp(2 * _SHARPNESS * similarity)
    similarity += 1  # the intercept
    factorise, invert = get_lapack_funcs(("potrf", "trtri"), (similarity,))
    outputs = targets.astype(similarity.dtype)

    def errors_at(penalty: float) -> np.ndarray:
        system = similarity.copy().T  # LAPACK's order
        np.fill_diagonal(system, system.diagonal() + penalty)
        lower, failed = factorise(system, lower=True, overwrite_a=True)
        if failed:  # the penalty is lost in rounding
            return np.full(targets.shape, np.inf)
        root = invert(lower, lower=True, overwrite_c=True)[0]
        return root.T @ (root @ outputs) / np.einsum("ij,ij->j", root, root)[:, None]

    return _best(errors_at, _KERNEL_PENALTIES if gaussian else _LINEAR_PENALTIES)
