"""The inner loops of the three factorisations: one pass over some rows or ratings each.

Sparse rows come as CSR arrays: row r has `columns` and `values` from `starts[r]` to
`starts[r + 1]`. Factors are float32, padded with zeros to a multiple of `LANES` columns, so that
the operations at the end of this file need no loop for a remainder.
"""

from collections.abc import Iterator
from math import sqrt
from typing import Any

import numpy as np

from ..core.kernels import intrinsic, kernel

LANES = 16
_ZERO, _ONE = np.float32(0), np.float32(1)


def padded(n_rows: int, n_columns: int) -> np.ndarray:
    """Return zeros with at least so many columns, each row starting on a cache line."""
    width = -(-n_columns // LANES) * LANES
    memory = np.zeros(n_rows * width + LANES, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + n_rows * width].reshape(n_rows, width)


@kernel(_nrt=False)
def descend(
    users: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    user_biases: np.ndarray,
    item_biases: np.ndarray,
    rate: float,
    regularization: float,
    biases: bool,
) -> float:
    """Take a step against the gradient at each rating. Return the sum of the squared errors."""
    step, keep = np.float32(rate), np.float32(1 - rate * regularization)
    total = 0.0
    for at in range(len(ratings)):
        user, item = np.uint32(users[at]), np.uint32(items[at])
        error = ratings[at] - user_biases[user] - item_biases[item] - _dot(p[user], q[item])
        total += error * error
        if biases:
            user_biases[user] = keep * user_biases[user] + step * error
            item_biases[item] = keep * item_biases[item] + step * error
        _mix_both(p[user], q[item], keep, step * error)
    return total


@kernel(_nrt=False)
def draw_rows(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    others: np.ndarray,
    other_biases: np.ndarray,
    other_weights: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    prior_means: np.ndarray,
    prior_precisions: np.ndarray,
    normals: np.ndarray,
    squared_errors: np.ndarray,
    rebound: float,
    scratch: np.ndarray,
    lanes: tuple[int, ...],
) -> None:
    """Draw each of a row's numbers in turn from its normal distribution given all else.

    A row is its bias and then its factors, so `others` has 1 in its first column. A rating's
    precision is the product of the two weights. A draw lands across the mean from the last one,
    by the share `rebound`, so that the noise of successive draws cancels (Adler, 1981).
    `scratch` has two rows more than columns. `lanes` has an entry per `LANES` columns: a tuple's
    length is part of its type, so the compiler knows the width and unrolls the loops.
    """
    width = LANES * len(lanes)
    if rows.shape[1] != width or others.shape[1] != width or scratch.shape[1] != width:
        return
    reach, spread = np.float32(1 + rebound), np.float32(1 - rebound**2)
    gram, moment, slope = scratch, scratch[width], scratch[width + 1]
    for row in range(len(rows)):
        own, weight, squares = rows[row], weights[row], 0.0
        for k in range(width + 1):
            _mix(scratch[k], _ZERO, own, _ZERO, own)
        for at in range(starts[row], starts[row + 1]):
            column = np.uint32(columns[at])
            other, trust = others[column], other_weights[column]
            rest = values[at] - other_biases[column]
            squares += trust * rest * rest
            _mix(slope, trust, other, _ZERO, other)
            _mix(moment, _ONE, moment, rest, slope)
            for k in range(width):
                _mix(gram[k], _ONE, gram[k], other[k], slope)
        _mix(slope, _ONE, moment, _ZERO, moment)
        for k in range(width):
            _mix(slope, _ONE, slope, -own[k], gram[k])
        for k in range(len(prior_precisions)):
            variance = _ONE / (prior_precisions[k] + weight * gram[k, k])
            pull = prior_precisions[k] * (prior_means[row, k] - own[k])
            noise = normals[row, k] * sqrt(spread * variance)
            change = (pull * reach * variance + noise) + slope[k] * (weight * reach * variance)
            own[k] += change
            _mix(slope, _ONE, slope, -change, gram[k])
        squared_errors[row] = max(squares - _dot(own, moment) - _dot(own, slope), 0.0)


@kernel(_nrt=False)
def solve_rows(
    starts: np.ndarray,
    columns: np.ndarray,
    confidences: np.ndarray,
    others: np.ndarray,
    rows: np.ndarray,
    n_steps: int,
    scratch: np.ndarray,
) -> None:
    """Bring each row x closer to (I + Σ (c - 1) y yᵀ) x = Σ c y by conjugate gradients.

    The sums run over the row's entries, with confidence c and y from `others`.
    """
    residual, direction, image = scratch[0], scratch[1], scratch[2]
    for row in range(len(rows)):
        own, first, last = rows[row], starts[row], starts[row + 1]
        _mix(residual, -_ONE, own, _ZERO, own)
        for at in range(first, last):
            other, confidence = others[np.uint32(columns[at])], confidences[at]
            pull = confidence - (confidence - _ONE) * _dot(other, own)
            _mix(residual, _ONE, residual, pull, other)
        _mix(direction, _ONE, residual, _ZERO, residual)
        size = _dot(residual, residual)
        for _ in range(n_steps):
            if size <= 1e-6 * _dot(own, own) + 1e-20:
                break
            _mix(image, _ONE, direction, _ZERO, direction)
            for at in range(first, last):
                other = others[np.uint32(columns[at])]
                _mix(image, _ONE, image, (confidences[at] - _ONE) * _dot(other, direction), other)
            length = size / _dot(direction, image)
            _mix(own, _ONE, own, length, direction)
            _mix(residual, _ONE, residual, -length, image)
            size, previous = _dot(residual, residual), size
            _mix(direction, _ONE, residual, size / previous, direction)


# Operations on padded rows, `LANES` numbers an instruction. The compiler's own vectorised loops
# spend more time on getting started than rows this short take.


@intrinsic
def _dot(_typing: Any, x: Any, y: Any) -> Any:
    """x · y"""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        from llvmlite import ir
        from numba.core.cgutils import alloca_once_value, get_or_insert_function

        zero = ir.Constant(ir.FloatType(), 0)
        sums = alloca_once_value(builder, _spread(builder, zero))
        for first, second in _blocks(context, builder, signature, arguments):
            terms = [builder.load(block, align=4) for block in (first, second)]
            product = builder.fmul(*terms, flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
        kind = ir.FunctionType(zero.type, [zero.type, sums.type.pointee])
        add_up = get_or_insert_function(
            builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32"
        )
        return builder.call(add_up, [zero, builder.load(sums)], fastmath=["reassoc", "nsz"])

    return x.dtype(x, y), write


@intrinsic
def _mix(_typing: Any, out: Any, a: Any, x: Any, b: Any, y: Any) -> Any:
    """out[:] = a * x + b * y"""
    from numba.core.types import void

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for target, a, x, b, y in _blocks(context, builder, signature, arguments):
            builder.store(_weighted_sum(builder, a, x, b, y), target, align=4)

    return void(out, x.dtype, x, x.dtype, y), write


@intrinsic
def _mix_both(_typing: Any, x: Any, y: Any, a: Any, b: Any) -> Any:
    """x[:], y[:] = a * x + b * y, a * y + b * x"""
    from numba.core.types import void

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for x, y, a, b in _blocks(context, builder, signature, arguments):
            new_x, new_y = _weighted_sum(builder, a, x, b, y), _weighted_sum(builder, a, y, b, x)
            builder.store(new_x, x, align=4)
            builder.store(new_y, y, align=4)

    return void(x, y, x.dtype, x.dtype), write


def _blocks(context: Any, builder: Any, signature: Any, arguments: Any) -> Iterator[list[Any]]:
    """Write a loop, giving its body a pointer into each row and a vector of each number."""
    from llvmlite import ir
    from numba.core.cgutils import for_range

    rows = {
        place: context.make_array(kind)(context, builder, arguments[place])
        for place, kind in enumerate(signature.args)
        if hasattr(kind, "ndim")
    }
    length = builder.extract_value(rows[0].shape, 0)
    pointer = ir.VectorType(ir.FloatType(), LANES).as_pointer()
    with for_range(builder, builder.udiv(length, length.type(LANES))) as loop:
        yield [
            builder.gep(builder.bitcast(rows[place].data, pointer), [loop.index])
            if place in rows
            else _spread(builder, argument)
            for place, argument in enumerate(arguments)
        ]


def _spread(builder: Any, number: Any) -> Any:
    from llvmlite import ir

    vector = ir.Constant(ir.VectorType(number.type, LANES), None)
    for lane in range(LANES):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


def _weighted_sum(builder: Any, a: Any, x: Any, b: Any, y: Any) -> Any:
    flags = ["contract", "nnan", "nsz"]
    terms = [builder.fmul(c, builder.load(v, align=4), flags=flags) for c, v in ((a, x), (b, y))]
    return builder.fadd(*terms, flags=flags)
