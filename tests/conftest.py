import pytest

import metriclab


@pytest.fixture(scope="session")
def countries():
    return metriclab.load_sample("countries")


@pytest.fixture(scope="session")
def teaching():
    return metriclab.load_sample("three_relations")


@pytest.fixture(scope="session")
def planted():
    return metriclab.load_sample("planted_tasks")
