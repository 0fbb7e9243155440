"""Several results as one table of numbers."""

from collections.abc import Mapping

import pandas as pd

from metriclab.evaluation.results import LinkResult, Result


def score_table(results: Mapping[str, Result]) -> pd.DataFrame:
    """A row for each title, in percent or points. The gain is over the first row, and noise is
    the half-width of its 95% interval. A method that failed has an empty row."""
    scored = [result for result in results.values() if not result.error]
    if scored and isinstance(scored[0], LinkResult):
        results = {**results, "Common neighbours": scored[0].common_neighbours}
    rows, first = [], next(iter(results.values()), None)
    for title, result in results.items():
        shares = {}
        if not result.error:
            shares = (
                {"AUC": result.auc, "±": result.std, "Hits at 10": result.hits_at_10}
                if isinstance(result, LinkResult)
                else {"Accuracy": result.accuracy, "±": result.std, "Macro-F1": result.macro_f1}
            )
            if first and result is not first and not first.error:
                shares["Gain"], shares["Noise"] = result.gain_over(first)
        time = {"Fit, ms": round(1000 * result.seconds)} if shares else {}
        rows.append({"Method": title, **{n: 100 * share for n, share in shares.items()}, **time})
    table = pd.DataFrame(rows)
    return table[sorted(table, key=lambda name: name == "Fit, ms")]
