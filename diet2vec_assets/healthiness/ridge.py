"""Kernel ridge regression with a free intercept, and leave-one-out errors in closed form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats

PENALTIES = np.logspace(-3, 2, 11)


@dataclass(frozen=True)
class Fit:
    kernel: int  # which of the candidates was best
    weights: Floats  # a prediction is the intercept, plus these times a row of the kernel
    intercept: float


def _spectrum(kernel: Floats) -> tuple[Floats, Floats]:
    """The kernel's eigenvalues and eigenvectors, on the space that the intercept leaves."""
    centred = kernel - kernel.mean(0) - kernel.mean(1, keepdims=True) + kernel.mean()
    # This gives the constant vector the eigenvalue -1, below all others.
    values, vectors = np.linalg.eigh(centred.astype(np.float64) - 1 / len(kernel))
    return values[1:].clip(0), vectors[:, 1:]


def fit(kernels: Sequence[Floats], target: Floats) -> Fit:
    """Under the kernel and penalty with the least leave-one-out error."""
    tried = []
    for index, kernel in enumerate(kernels):
        values, vectors = _spectrum(kernel)
        shrink = 1 / (values[:, None] + PENALTIES)
        weights = vectors @ (shrink * (target @ vectors)[:, None])
        errors = ((weights / (vectors**2 @ shrink)) ** 2).sum(0)
        best = weights[:, errors.argmin()]
        tried.append((errors.min(), Fit(index, best, float((target - kernel @ best).mean()))))
    return min(tried, key=lambda pair: pair[0])[1]


def _inverses(kernels: Sequence[Floats]) -> Iterator[Floats]:
    for kernel in kernels:
        values, vectors = _spectrum(kernel)
        for penalty in PENALTIES:
            yield (vectors / (values + penalty)) @ vectors.T


def leave_one_out(kernels: Sequence[Floats], target: Floats) -> Floats:
    """Each food's prediction by `fit` on the others, so its rating never picks its penalty.

    Dropping a food is a rank-one update of the inverse, which gives every inner error at once.
    """
    outer, inner = [], []
    for inverse in _inverses(kernels):
        weights, diagonal = inverse @ target, inverse.diagonal()
        errors = weights / diagonal
        remaining = diagonal - inverse**2 / diagonal[:, None]  # row i: the diagonal without food i
        np.fill_diagonal(remaining, np.inf)
        inner.append((((weights - inverse * errors[:, None]) / remaining) ** 2).sum(1))
        outer.append(errors)
    predicted: Floats = target - np.array(outer)[np.argmin(inner, 0), np.arange(len(target))]
    return predicted


def least_squares_leave_one_out(features: Floats, target: Floats) -> Floats:
    design = np.column_stack([np.ones(len(target)), standardised(features)])
    hat = design @ np.linalg.pinv(design)
    slack = 1 - hat.diagonal()
    predicted: Floats = target - (target - hat @ target) / slack.clip(1e-9)
    for row in np.flatnonzero(slack < 1e-6):  # it alone has some feature, so the formula is 0 / 0
        others = np.arange(len(target)) != row
        centred = design - design[others].mean(0)
        slopes = np.linalg.lstsq(centred[others], target[others], rcond=1e-9)[0]
        predicted[row] = target[others].mean() + centred[row] @ slopes
    return predicted


def standardised(features: Floats) -> Floats:
    spread = features.std(0)
    scaled: Floats = (features - features.mean(0)) / np.where(spread > 1e-9, spread, 1)
    return scaled
