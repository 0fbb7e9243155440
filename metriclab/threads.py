"""One BLAS thread while a learner runs, and threads of our own for work that comes in parts.

A learner's matrices are small, and NumPy's and SciPy's thread pools compete: with the default
threading a fit can take twenty times as long.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from joblib import cpu_count
from threadpoolctl import LibController, ThreadpoolController

Part = TypeVar("Part")
Done = TypeVar("Done")

MAX_THREADS = 8  # each holds a part's working memory


def _counts_per_thread(library: LibController) -> bool:
    kind = library.internal_api, getattr(library, "threading_layer", None)
    return kind[0] == "mkl" or kind == ("openblas", "openmp")


_blas = ThreadpoolController().select(user_api="blas")
_per_thread = _blas.select(
    filepath=[library.filepath for library in _blas.lib_controllers if _counts_per_thread(library)]
)
_process_wide = [library for library in _blas.lib_controllers if not _counts_per_thread(library)]
_lock = threading.Lock()
_taken: dict[LibController, int] = {}
_holders = 0


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Context manager or decorator. Where the limit is process-wide, the last holder lifts it."""
    global _holders
    with _lock:
        if _holders == 0:
            # A pool that is at one may be under another's limit, and is not ours to restore.
            _taken.update({lib: n for lib in _process_wide if (n := lib.num_threads or 1) > 1})
            _set_threads(dict.fromkeys(_taken, 1))
        _holders += 1
    try:
        if _per_thread.lib_controllers:
            with _per_thread.limit(limits=1):
                yield
        else:
            yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _set_threads(_taken)
                _taken.clear()


def on_every_core(work: Callable[[Part], Done], parts: Sequence[Part]) -> list[Done]:
    """`map`, for work that NumPy or SciPy does outside the interpreter's lock."""
    if len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(min(cpu_count(), MAX_THREADS)) as threads:
        return list(threads.map(single_blas_thread()(work), parts))


def _set_threads(counts: Mapping[LibController, int]) -> None:
    for library, count in counts.items():
        library.set_num_threads(count)
    if counts:
        # threadpoolctl now ignores every other thread until this one leaves a `limit` block,
        # and the last holder may well be another thread.
        with _blas.limit():
            pass
