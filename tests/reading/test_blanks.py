"""Roles that follow from which rows have no label."""

import numpy as np
import pandas as pd
import pytest

import metriclab

RNG = np.random.default_rng(0)
PATIENT = np.repeat(np.arange(1, 61), 8)
TRUTH = RNG.choice(list("abc"), 61)[PATIENT]  # nothing but the patient tells it
VISITS = pd.DataFrame(RNG.normal(size=(61, 4))[PATIENT] + RNG.normal(size=(480, 4)) / 4)
AT_RANDOM = RNG.random(480) < 0.3


def visits(is_blank, **columns):
    return VISITS.add_prefix("x").assign(**columns, label=pd.Series(TRUTH).mask(is_blank))


@pytest.mark.parametrize("patient", [PATIENT, [f"P{number}" for number in PATIENT]])
def test_new_groups_in_a_plain_column_are_not_promised_the_accuracy_of_old_ones(patient):
    data = metriclab.load(visits(PATIENT % 3 == 0, patient=patient))
    assert metriclab.predict(data, tune=False).attrs["accuracy"] < 0.55
    later = metriclab.load(visits(AT_RANDOM, patient=patient)[:3], like=data.reading)
    assert list(later.relations) == list(data.relations) == ["patient"]


@pytest.mark.parametrize(
    ("is_blank", "roles"),
    [(AT_RANDOM, None), (RNG.random(480) < 0.95, None), (PATIENT > 40, {"patient": "feature"})],
)
def test_categories_stay_features_under_random_blanks_or_when_told(is_blank, roles):
    data = metriclab.load(visits(is_blank, patient=[f"P{n}" for n in PATIENT]), roles=roles)
    assert "patient" in data.features and not data.relations


def test_a_column_that_is_filled_in_with_the_label_is_not_used():
    table = visits(AT_RANDOM, treatment=pd.Series(np.char.add("for ", TRUTH)).mask(AT_RANDOM))
    data = metriclab.load(table)
    assert "treatment" not in data.features
    assert any("'treatment' is blank where the label is" in note for note in data.notes)
    assert "treatment" in metriclab.load(table[["treatment", "label"]]).features


def test_the_gaps_of_r_and_mysql_are_blank_labels(read):
    labels = read("x,label\n1.5,cat\n2.5,dog\n3.5,NA\n4.5,\\N\n").labels
    assert list(labels) == ["cat", "dog", None, None]


def test_groups_of_a_feature_are_refused_with_the_remedy():
    data = metriclab.load(visits(AT_RANDOM, patient=PATIENT))
    with pytest.raises(metriclab.InputError, match="role 'relation'"):
        metriclab.evaluate(data, groups="patient")
