"""How much input is accepted. Readers check before they spend the memory."""

from metriclab.errors import InputError

MAX_BYTES = 2_000_000_000  # of one file or archive, unpacked
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 100_000_000  # whatever the ratio
MAX_TABLES = 200
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_TERMS = 100_000  # the columns that numbers and the values of categories become
MAX_JOINED_TEXT = 500_000_000  # bytes, once every entity has its own copy
MAX_SHEET_CELLS = 20_000_000  # a spreadsheet's cell costs far more memory than a CSV's
MAX_GRAPH_BYTES = 200_000_000  # NetworkX needs many times a file's size
MAX_GRAPH_NODES = 500_000  # that a Pajek file may declare in one short line
MAX_RELATIONS = 500


def check_limit(where: str, count: int, limit: int, unit: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"{where} has {count:,} {unit}; the limit is {limit:,}. {remedy}")


def check_shape(where: str, rows: int, columns: int) -> None:
    check_limit(where, rows, MAX_ROWS, "rows", "Load a sample of them.")
    check_limit(where, columns, MAX_COLUMNS, "columns", "Remove some, or reduce them first.")
    check_limit(where, rows * columns, MAX_CELLS, "cells", "Load fewer rows or columns.")


def check_table_count(where: str, count: int) -> None:
    check_limit(where, count, MAX_TABLES, "files or tables", "Keep only those of one data set.")


class UnpackingAllowance:
    """The bytes that one file may unpack to, shared by everything packed inside it."""

    def __init__(self, name: str, size: int) -> None:
        check_limit(name, size, MAX_BYTES, "bytes", "Load a sample of it.")
        self._name = name
        self._total = min(MAX_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * size))
        self.left = self._total

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"{self._name} unpacks to more than {self._total:,} bytes, the limit for a packed "
                "file of its size. Unpack it and load the tables, or load a sample of them."
            )
