"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator

# The liac-arff parser, which scikit-learn carries. SciPy's reads no strings and no sparse rows.
from sklearn.externals import _arff

from ..core.errors import InputError
from ..core.progress import Progress
from .delimited import lines_of
from .grid import Sheet, check_shape
from .header import Declared, Header

_START = re.compile(r"(?:\s++|%.*+)*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(\{.*\}|[a-z]+)(.*)""",
    re.IGNORECASE,
)
_TYPES = {"numeric": "numeric", "real": "numeric", "integer": "numeric"}
_TYPES |= {"string": "text", "date": "time"}


def is_arff(text: str) -> bool:
    """Tell whether a text starts as an ARFF file does."""
    return _START.match(text) is not None


def read_arff(name: str, text: str, progress: Progress) -> tuple[Sheet, Header]:
    """Return the rows and what the file declares. As in Weka, the last column is the target."""
    columns: list[Declared] = []
    n_lines, line_number = text.count("\n") + 1, 0

    def lines() -> Iterator[str]:
        """Note each attribute's type, and have the parser, which knows no dates, leave it text."""
        nonlocal line_number
        for line_number, line in enumerate(map(str.strip, lines_of(text)), 1):  # noqa: B007
            if match := _ATTRIBUTE.match(line):
                columns.append(_declared(*match.groups()))
                kind = match[2] if match[2][0] == "{" else "string"
                yield f"@attribute a{len(columns)} {kind}"
            else:
                yield "@relation r" if line[:9].lower() == "@relation" else line

    rows = []
    try:
        parsed = _arff.load(lines(), return_type=_arff.DENSE_GEN)
        for row in parsed["data"]:
            rows.append(["" if cell is None else cell for cell in row])
            check_shape(len(rows), len(row))
            progress(line_number / n_lines)
    except InputError:
        raise
    except (_arff.ArffException, ValueError) as error:
        cause = {
            _arff.BadNominalValue: "has a value that its attribute does not declare",
            _arff.BadDataFormat: "does not have one value for each attribute",
        }.get(type(error), "is not valid ARFF")
        cut = " The file may be cut off." * (line_number >= n_lines - 1)
        raise InputError(f"Line {line_number:,} of '{name}' {cause}.{cut}") from error
    for column, (_, values) in zip(columns, parsed["attributes"], strict=True):
        if isinstance(values, list):
            column.values = [value.strip() for value in values if value]
    if len(columns) > 1 and columns[-1].type in ("numeric", "categorical"):
        named = [c for c in columns if c.name.casefold() in ("class", "@@class@@") and c.values]
        (named or columns)[-1].role = "target"
    return Sheet(rows), Header(0, 0, columns, typed=True)


def _declared(name: str, kind: str, rest: str) -> Declared:
    if name[0] in "'\"":
        name = re.sub(r"\\(.)", r"\1", name[1:-1])
    type_ = "categorical" if kind[0] == "{" else _TYPES.get(kind.lower())
    if type_ is None:
        raise InputError(
            f"Attribute '{name}' has the type '{kind}', which is not read. The file is relational, "
            "or cut off."
        )
    column = Declared(name, type_, "meta" if type_ == "text" else "feature", unknown=())
    if type_ == "time":
        column.day_first = rest.find("d") < rest.find("M")
    return column
