"""Weighted least squares of many rows on one contrast, and on many made-up ones, beside the same covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathlens.values.arrays import Bools, Floats, Ints

_RIDGE = 1e-9
"""It makes a covariate that a row's gaps leave undetermined count for nothing."""
_CELLS = 400_000
"""Rows are fitted in strips of about so many numbers."""


@dataclass(frozen=True)
class Fit:
    """``scores`` and ``information`` are ``[row, contrast]``: their ratio is the coefficient.

    ``residuals[row, unit]`` are those of the covariates alone, with the weighted sum of squares ``total`` and
    ``freedom`` degrees of freedom. ``overlaps[row, contrast]`` are the contrasts' partial correlations with the first.
    """

    scores: Floats
    information: Floats
    residuals: Floats
    total: Floats
    freedom: Floats
    overlaps: Floats

    @property
    def coefficients(self) -> Floats:
        """Of the first contrast."""
        return self.scores[:, 0] / self.information[:, 0]

    @cached_property
    def effects(self) -> Floats:
        """Each contrast's signed root of the sum of squares that it explains."""
        return self.scores / np.sqrt(self.information)


def strips_to_fit(complete: Bools, width: int) -> list[Ints]:
    """The rows in strips. Those that are ``complete`` go together, since they share their normal equations."""
    kinds = [rows for rows in (np.flatnonzero(complete), np.flatnonzero(~complete)) if len(rows)]
    return [strip for rows in kinds for strip in np.array_split(rows, min(len(rows), 1 + len(rows) * width // _CELLS))]


def adjusted(values: Floats, weights: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """``values[row, unit]`` less their fit on the ``basis``, and the inverse of each row's normal equations."""
    size = basis.shape[1]
    products = (basis[:, :, None] * basis[:, None]).reshape(len(basis), size * size)
    normal = (weights @ products).reshape(len(weights), size, size)
    inverse = (np.reciprocal if size == 1 else np.linalg.inv)(normal + _RIDGE * np.eye(size))
    return values - (inverse @ ((weights * values) @ basis)[..., None])[..., 0] @ basis.T, inverse


def fit_rows(values: Floats, weights: Floats, basis: Floats, contrasts: Floats) -> Fit:
    """``values[row, unit]`` on each of ``contrasts[unit, contrast]``. One row of ``weights`` may serve all."""
    residuals, inverse = adjusted(values, weights, basis)
    contrasts = contrasts - basis @ (basis.T @ contrasts)
    weighted, raw = weights * residuals, weights @ contrasts**2
    shared = ((weights[:, None] * basis.T).reshape(-1, len(basis)) @ contrasts).reshape(
        len(weights), -1 if basis.size else 0, contrasts.shape[1]
    )
    projected = inverse @ shared
    information = raw - np.einsum("rkc,rkc->rc", shared, projected)
    information[information <= 1e-6 * raw + 1e-18] = np.inf
    products = weights @ (contrasts * contrasts[:, :1]) - np.einsum("rk,rkc->rc", shared[:, :, 0], projected)
    rank = np.round(basis.shape[1] - _RIDGE * np.einsum("rkk->r", inverse))
    freedom = np.broadcast_to((weights > 0).sum(1) - rank, len(values))
    scores = weighted @ contrasts
    return Fit(
        scores,
        np.broadcast_to(information, scores.shape),
        residuals,
        np.einsum("ru,ru->r", weighted, residuals),
        freedom,
        np.broadcast_to(products / np.sqrt(information * information[:, :1]), scores.shape),
    )
