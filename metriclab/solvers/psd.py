"""Functions of symmetric matrices."""

import numpy as np
from scipy.linalg import lapack

from metriclab.arrays import Floats

FEW = 0.2  # below this share of negative eigenvalues, finding only those is the faster way
# np.linalg would compute in double precision, whatever it is given.
_ROUTINES = {
    np.dtype(kind): lapack.get_lapack_funcs(("potrf", "syevx", "syevd"), dtype=kind)
    for kind in (np.float32, np.float64)
}


def project_psd(matrix: Floats) -> Floats:
    """Π₊: the nearest positive semi-definite matrix."""
    return clip_eigenvalues((matrix + matrix.T) / 2)[0]


def clip_eigenvalues(matrix: Floats, expected: int | None = None) -> tuple[Floats, int]:
    """Π₊ of a symmetric matrix, and how many eigenvalues it clipped. A good guess at that
    number makes it faster."""
    cholesky, some_eigenvalues, all_eigenvalues = _ROUTINES[matrix.dtype]
    if not expected and cholesky(matrix, 1, 0)[1] == 0:
        return matrix, 0
    if expected is not None and expected < FEW * len(matrix):
        reach = 2 * float(np.vdot(matrix, matrix)) ** 0.5
        if 0 < reach < np.inf:
            found = some_eigenvalues(matrix, range="V", vl=-reach, vu=0, lower=1)
            eigenvalues, vectors, count, _, failed = found
            if not failed and count < len(matrix):
                vectors = vectors[:, :count]
                return matrix - (vectors * eigenvalues[:count]).dot(vectors.T), count
    eigenvalues, vectors, _ = all_eigenvalues(matrix)
    count = eigenvalues.searchsorted(0, side="right")
    factor = vectors[:, count:] * np.sqrt(eigenvalues[count:])
    return factor @ factor.T, count


def psd_root(matrix: Floats) -> Floats:
    """The symmetric square root. Unlike other factors, it changes smoothly with the matrix."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return (vectors * np.sqrt(np.maximum(eigenvalues, 0))) @ vectors.T
