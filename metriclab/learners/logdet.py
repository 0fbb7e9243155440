"""What ITML and LSML share."""

import warnings
from collections.abc import Callable

from sklearn.exceptions import ConvergenceWarning

from metriclab.arrays import Floats
from metriclab.learners.base import MetricLearner
from metriclab.solvers.logdet import Loss, solve_logdet


class LogDetLearner(MetricLearner):
    """Minimises tr M − log det M − d plus a loss on squared distances."""

    tol: float
    max_iter: int

    def _minimise(self, X: Floats, differences: Floats, loss: Callable[[Floats], Loss]) -> None:
        solution = solve_logdet(differences, loss, self.tol, self.max_iter)
        self._set_metric(solution.metric, X)
        self.objective_, self.n_iter_ = solution.objective, solution.n_iter
        self.converged_ = solution.converged
        if not solution.converged:
            warnings.warn(
                f"{type(self).__name__} had not converged after {solution.n_iter} steps. "
                "Scale the columns, or raise max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )
