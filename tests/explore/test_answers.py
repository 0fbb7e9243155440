import numpy as np

from metriclab.evaluation.results import Result, SplitScore
from metriclab.explore.answers import advice, leader, relational_answer, transfer_answer
from metriclab.explore.score_table import score_table


def result(*percents, majority=0.3):
    """A fold of 100 rows for each percentage, of which so many are right."""
    rows, truth = np.arange(100), np.zeros(100, int)
    splits = [
        SplitScore(rows + 100 * fold, truth, (rows >= right) * 1, 0.01, majority, 5)
        for fold, right in enumerate(percents)
    ]
    return Result("mrml", splits)


LOW, HIGH, NOISY = result(60, 61, 62), result(80, 82, 83), result(99, 70, 86)


def test_the_metric_takes_no_credit_for_context():
    assert relational_answer([LOW, LOW, HIGH]) == (
        "**Yes.** It gets 82% right, against 61% for the plain features."
    )
    words = relational_answer([LOW, HIGH, NOISY])
    assert words.startswith("**Not clearly.**") and "82% with context alone" in words
    assert relational_answer([HIGH, LOW]).startswith("**No, it does harm.**")


def test_a_gain_below_the_majority_class_is_told_so():
    assert "largest class gets more: 90%" in relational_answer(
        [LOW, result(80, 82, 83, majority=0.9)]
    )


def test_sources_take_no_credit_for_the_targets_own_labels_or_unlabelled_rows():
    assert transfer_answer([HIGH, LOW, NOISY]).startswith("**Not clearly.**")
    words = transfer_answer([LOW, LOW, LOW, HIGH])
    assert words.startswith("**No, it changes nothing") and words.endswith("too, it gets 82%.")


def test_the_answer_names_the_step_that_the_sources_are_held_against():
    assert "82% with no learning at all" in transfer_answer([HIGH, LOW, NOISY])
    assert "82% from its own labels" in transfer_answer([LOW, HIGH, NOISY])


def test_only_a_learner_that_is_clear_of_plain_distance_is_advised():
    results = {"Euclidean": LOW, "LFDA": result(99, 55, 96), "TML": HIGH}
    assert advice(results, 1).startswith("**TML**") and "LFDA" not in advice(results, 1)
    assert advice({"Euclidean": HIGH, "LFDA": NOISY}, 1).startswith("**Euclidean**")
    assert leader([HIGH, NOISY, Result("failed", error="no")], 1) is HIGH


def test_the_table_sorts_as_numbers():
    table = score_table({"a": LOW, "b": result(100, 100, 100), "c": Result("c", error="no")})
    assert table.sort_values("Accuracy", ascending=False)["Method"].tolist() == ["b", "a", "c"]
