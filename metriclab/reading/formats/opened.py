"""A file on its way to the reader of its format."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metriclab.reading.limits import UnpackingAllowance
from metriclab.reading.options import Options


@dataclass(frozen=True)
class Opened:
    content: bytes  # unpacked
    suffix: str
    name: str  # of its table
    origin: str  # what messages call it
    options: Options
    allowance: UnpackingAllowance
    log: Path | bytes | None = None  # SQLite's write-ahead log, which holds the newest rows

    def option(self, option: str, table: str = "") -> Any:
        return self.options.for_table(option, table or self.name, self.origin)

    def zipped(self) -> zipfile.ZipFile:
        """For a format that is a zip, all of which will be read."""
        archive = zipfile.ZipFile(io.BytesIO(self.content))
        self.allowance.spend(sum(member.file_size for member in archive.infolist()))
        return archive
