import numpy as np

from metriclab.data.labels import UNKNOWN
from metriclab.evaluation import validation
from metriclab.evaluation.request import job_of


def test_twin_folds_share_their_evidence_and_no_row(countries, monkeypatch):
    evidence = job_of(countries).evidence(None)
    assert validation.twin_folds(evidence) == []
    monkeypatch.setattr(validation, "TWINS_FROM", 100)
    monkeypatch.setattr(validation, "VALIDATION_ROWS", 20)
    tuning, checking = validation.twin_folds(evidence)
    assert tuning.evidence is checking.evidence
    assert not np.isin(tuning.rows, checking.rows).any()
    for fold in (tuning, checking):
        assert (fold.evidence.codes[fold.rows] == UNKNOWN).all()
        assert (fold.truth == countries.codes[fold.rows]).all()


def test_a_fold_of_many_rows_hides_little_more_than_it_scores(countries, monkeypatch):
    evidence = job_of(countries).evidence(None)
    monkeypatch.setattr(validation, "VALIDATION_ROWS", len(evidence.training_rows) // 8)
    fold = next(validation.held_out_folds(evidence, "tuning"))
    assert len(fold.evidence.training_rows) > 0.75 * len(evidence.training_rows)
