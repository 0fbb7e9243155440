"""One BLAS thread while a learner runs.

The matrices are small, and NumPy's and SciPy's thread pools compete: with the default
threading a fit can take twenty times as long.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController()
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Context manager or decorator. The limit is process-wide, so the last holder lifts it."""
    global _holders
    with _lock:
        if _holders == 0:
            _limit.enter_context(_controller.limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()
