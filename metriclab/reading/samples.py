"""The data sets that come with the app."""

from dataclasses import dataclass

from metriclab.data.dataset import RelationalData, TaskData
from metriclab.errors import InputError
from metriclab.locations import SAMPLE_FOLDER
from metriclab.reading import teaching
from metriclab.reading.files import files_read
from metriclab.reading.load import load
from metriclab.reading.lookalike import regrouped


@dataclass(frozen=True)
class Sample:
    title: str
    has_tasks: bool
    about: str
    credit: str


SAMPLES = {
    "countries": Sample(
        "Countries",
        False,
        "187 countries, labelled by world region and related by border, language and currency.",
        "Gapminder and GeoNames, CC BY 4.0.",
    ),
    "celegans": Sample(
        "C. elegans neurons",
        False,
        "295 neurons of a worm, labelled by role and related by synapses and signalling.",
        "OpenWorm (MIT), after Cook et al. and Bentley et al.",
    ),
    "nouns": Sample(
        "Nouns",
        False,
        "2,160 nouns of eight kinds, each with its definition and linked to what it is a kind of.",
        "WordNet 3.0, © 2006 Princeton University.",
    ),
    "three_relations": Sample(
        "Teaching: three relations",
        False,
        "300 points with a helpful, a useless and a misleading relation.",
        "Generated, so the truth is known.",
    ),
    "lookalike_digits": Sample(
        "Look-alike digits",
        True,
        "Tell 3, 8 and 9 apart from a few labels. Three other tasks part two of those digits; "
        "two are about others.",
        "Regrouped from Alpaydin and Kaynak, UCI, CC BY 4.0.",
    ),
    "optdigits": Sample(
        "Handwritten digits",
        True,
        "8 × 8 images; each of nine tasks tells two successive digits apart.",
        "Alpaydin and Kaynak, UCI, CC BY 4.0.",
    ),
    "wine_quality": Sample(
        "Wine quality",
        True,
        "Red and white wines, labelled by their tasters' grade.",
        "Cortez et al. 2009, UCI, CC BY 4.0.",
    ),
    "penguins": Sample(
        "Penguins",
        True,
        "One task for each of three species; the label is the bird's sex.",
        "Kristen Gorman, Palmer Station LTER, CC0.",
    ),
    "planted_tasks": Sample(
        "Teaching: planted tasks",
        True,
        "A target with a positive, a negative and an unrelated source.",
        "Generated, so the truth is known.",
    ),
}


def load_sample(name: str) -> RelationalData | TaskData:
    """A data set that comes with metriclab.

    Parameters
    ----------
    name : str
        With relations: "countries", "celegans", "nouns" or "three_relations". With tasks:
        "lookalike_digits", "optdigits", "wine_quality", "penguins" or "planted_tasks".

    Examples
    --------
    >>> load_sample("penguins").task_names
    ('Adelie', 'Chinstrap', 'Gentoo')
    """
    if name not in SAMPLES:
        raise InputError(f"There is no sample {name!r}. Choose among {', '.join(SAMPLES)}.")
    if name == "lookalike_digits":
        digits = load_sample("optdigits")
        assert isinstance(digits, TaskData)
        return regrouped(digits)
    folder = SAMPLE_FOLDER / name
    return getattr(teaching, name)() if hasattr(teaching, name) else load(files_read(folder))
