"""Functions of symmetric matrices."""

import numpy as np
from scipy.linalg import lapack

from metriclab.arrays import Floats


def project_psd(matrix: Floats) -> Floats:
    """Π₊: the nearest positive semi-definite matrix."""
    # np.linalg.eigh would compute in double precision, whatever it is given.
    eigh = lapack.ssyevd if matrix.dtype == np.float32 else lapack.dsyevd
    eigenvalues, vectors, _ = eigh(matrix)
    first = eigenvalues.searchsorted(0, side="right")
    factor = vectors[:, first:] * np.sqrt(eigenvalues[first:])
    return factor @ factor.T


def psd_root(matrix: Floats) -> Floats:
    """The symmetric square root. Unlike other factors, it changes smoothly with the matrix."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return (vectors * np.sqrt(np.maximum(eigenvalues, 0))) @ vectors.T
