"""Weka's ARFF files, dense or sparse."""

import re

import arff
import pandas as pd

from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.formats.delimited import decoded
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import check_shape
from metriclab.reading.table import Table

_ATTRIBUTE = r"""(?im)^([ \t]*@attribute)\s+('[^']*'|"[^"]*"|[^\s{]+)\s*"""


def read_arff(file: Opened) -> Table:
    text, origin = decoded(file), file.origin
    if "%" in text:  # the library knows only comments that start a line
        text = re.sub(r"""('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|(?<!\S)%.*""", r"\1", text)
    text = re.sub(rf"{_ATTRIBUTE}(numeric|real|integer)\b.*", r"\1 \2 numeric", text)  # ranges
    text = re.sub(_ATTRIBUTE, r"\1 \2 ", text)
    text = re.sub(rf"{_ATTRIBUTE}date\b.*", r"\1 \2 string", text)  # the library has no dates
    width = len(re.findall(_ATTRIBUTE, text))
    check_shape(origin, text.count("\n") - width, width)
    try:
        parsed = arff.loads(text)
    except arff.ArffException as error:
        raise InputError(
            f"{origin} cannot be read as ARFF: {quoted(str(error))}. Correct that line, or save "
            "the table as CSV."
        ) from error
    kinds = dict(parsed["attributes"])
    frame = pd.DataFrame(parsed["data"], columns=list(kinds)).infer_objects()
    words = [title for title, kind in kinds.items() if kind != "NUMERIC"]
    return read_frame(frame, file.name, origin, words)
