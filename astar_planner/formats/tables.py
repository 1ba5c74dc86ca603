"""CSV files: named places in, and a table of costs out."""

import csv
import io
import os
import re
import reprlib
from typing import NamedTuple

import numpy as np

from astar_planner.formats.files import reading
from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.arrays import Costs, WorldPoints

COLUMNS = ("name", "x", "y")
IN_METRES = re.compile(r"[ _]*(\(m\)|\[m\])$|_m$")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# A spreadsheet would run it as a formula, or turn it into a date or another number.
NOT_KEPT_AS_TEXT = re.compile(r"\s*[-+=@]|(?![1-9]\d{0,14}$|0$)[\d.][-+\d.,:/eE% ]*$")

Row = tuple[int, list[str]]  # a line's number, and its fields


class Places(NamedTuple):
    names: list[str]
    points: WorldPoints


def load_places(path: str | os.PathLike[str]) -> Places:
    """Read the columns name, x and y. ValueError names the file and the line."""
    with reading(path) as file:
        try:
            delimiter, rows = _rows(file.read_text("utf-8-sig"))
        except UnicodeError:
            raise ValueError("not UTF-8 text: save it as 'CSV UTF-8'") from None
        except csv.Error as error:
            raise ValueError(f"not a CSV file ({error})") from None
        if not rows:
            raise ValueError("there are no places below its header")
        mark = _decimal_mark([text for _, fields in rows for text in fields[1:]], delimiter)
        points = [
            (_number(line, "x", x, mark), _number(line, "y", y, mark)) for line, (_, x, y) in rows
        ]
        return Places([name for _, (name, *_) in rows], np.array(points))


def costs_as_csv(starts: list[str], goals: list[str], costs: Costs) -> str:
    """A row for each start and a column for each goal."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["name", *map(_as_text, goals)])
    for name, row in zip(starts, costs, strict=True):
        writer.writerow([_as_text(name), *row.tolist()])
    return text.getvalue()


def _as_text(name: str) -> str:
    return f"'{name}" if NOT_KEPT_AS_TEXT.match(name) else name


def _rows(text: str) -> tuple[str, list[Row]]:
    """The delimiter, and name, x and y from each row below the header, wherever that is."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, [field.strip() for field in fields]) for fields in reader)
        for _, fields in rows:
            header = [IN_METRES.sub("", field.lower()) for field in fields]
            if all(header.count(column) == 1 for column in COLUMNS):
                return delimiter, [_picked(row, header) for row in rows if any(row[1])]
    raise ValueError("it needs a header with the columns name, x and y (in metres), once each")


def _picked(row: Row, header: list[str]) -> Row:
    line, fields = row
    if any(fields[len(header) :]):
        raise ValueError(
            f"line {line} has more fields than the header: put quotes round a name with a comma "
            "in it, and write numbers with a decimal point"
        )
    padded = fields + [""] * len(header)
    return line, [padded[header.index(column)] for column in COLUMNS]


def _decimal_mark(numbers: list[str], delimiter: str) -> str:
    """A comma, unless there are points too, or every comma could as well mark thousands."""
    is_certain = delimiter == ";" or any("," in n and not THOUSANDS.fullmatch(n) for n in numbers)
    return "," if is_certain and not any("." in number for number in numbers) else "."


def _number(line: int, column: str, text: str, decimal_mark: str) -> float:
    try:
        number = float(text.replace(decimal_mark, ".").replace("\N{MINUS SIGN}", "-"))
        if abs(number) <= MAX_COORDINATE:
            return number
    except ValueError:
        pass
    raise ValueError(
        f"{column} on line {line} must be a number of metres, such as -12.5, "
        f"not {reprlib.repr(text)}"
    )
