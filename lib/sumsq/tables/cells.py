"""What one cell holds: a number in one of its spellings, a gap, a date or text."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

from sumsq.display import and_more

# These are gaps in any column, unless `missing` replaces them.
GAPS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"]
# These are gaps among numbers only: "none" and "-" can be labels.
_NO_NUMBER = re.compile(r"|\?|n[./]?a\.?|nan|null|none|[-−–—－]+|\.+|<na>|#[a-z/0]+[!?]|#n/a", re.I)

_TYPOGRAPHY = str.maketrans("−–—－＋．，％’\u00a0\u202f\u2009\0", "----+.,%'    ")
_CURRENCY = "[A-Z]{0,2}[$€£¥₹₩₽₺]"
_LETTER = "[A-Za-zµμΩа-я]"
_NUMBER = re.compile(
    rf"""(?P<sign>[-+(]?) (?P<currency>(?:{_CURRENCY})?) \ * (?P<late_sign>[-(]?)
    (?P<digits>[.,]?\d (?:[\d.,' ]*\d)? \.?) (?P<exponent>(?:[eE][-+]?\d+)?) (?P<end>[-)]?) \ *
    (?P<unit>(?:%|{_CURRENCY}|(?!(?:st|nd|rd|th)$)°?{_LETTER}{{1,8}}[²³]?(?:/{_LETTER}{{1,4}})?)?)
    (?P<late_end>\)?)""",
    re.VERBOSE,
)
_SIMPLE = re.compile(r"-?\d+(?:([.,])(?:\d\d?|\d{4,}))?")  # three decimals could be thousands
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")  # how Excel shows $0.00
_POINT = re.compile(r"(\d*|(?!0)\d{1,3}([,' ])(\d{3}\2)*\d{3}|(?!0)\d\d?(,\d\d)+,\d{3})(\.\d*)?")
_COMMA = re.compile(r"(\d*|(?!0)\d{1,3}([.' ])(\d{3}\2)*\d{3})(,\d+)?")
_FROM_POINT = str.maketrans("", "", ",' ")
_FROM_COMMA = str.maketrans(",", ".", ".' ")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}([ T].*)?|\d\d?:\d\d.*|\d{{4}}-\d\d"
    rf"|\d\d?\.?[- ]{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+(,? \d+)?",
    re.I,
)


Number = tuple[float, float, str]  # with a decimal point, with a decimal comma, and the unit
NOT_A_NUMBER: Number = (math.nan, math.nan, "")


class Formatted(float):
    """A workbook's number, with a format such as 0.00 or 0%."""

    style: str

    def __new__(cls, value: float, style: str = "0") -> "Formatted":
        number = super().__new__(cls, value)
        number.style = style
        return number

    def __str__(self) -> str:
        """Show the zeros and the percent sign that the format does, but round nothing away."""
        zeros, places, percent = [*re.findall(r"(0+)\.?(0*)(%?)", self.style), ("", "", "")][0]
        exact = Decimal(f"{abs(self):.15g}") * (100 if percent else 1)
        whole, _, part = f"{exact.normalize():f}".partition(".")
        digits = f"{whole.zfill(len(zeros))}.{part.ljust(len(places), '0')}".rstrip(".")
        return f"{'-' * (self < 0)}{digits}{percent}"


def read_number(cell: Any) -> Number:
    """Return the two readings of a cell, with NaN for one that is impossible, and its unit.

    >>> read_number("$1,250")
    (1250.0, 1.25, '$')
    """
    if not isinstance(cell, str):
        stored = isinstance(cell, Real | Decimal) and not isinstance(cell, bool)
        unit = "%" * ("0%" in getattr(cell, "style", ""))
        return (float(cell), float(cell), unit) if stored else NOT_A_NUMBER
    if simple := _SIMPLE.fullmatch(cell):  # the commonest spellings need none of the work below
        value = float(cell.replace(",", "."))
        mark = simple[1]
        return math.nan if mark == "," else value, math.nan if mark == "." else value, ""
    text = cell.translate(_TYPOGRAPHY).strip()
    if not (match := _NUMBER.fullmatch(text)):
        zero = _ACCOUNTING_ZERO.fullmatch(text)
        return (0.0, 0.0, zero[1] or zero[2]) if zero else NOT_A_NUMBER
    sign, currency, late_sign, digits, exponent, end, unit, late_end = match.groups()
    if (signs := f"{sign}{late_sign}{end}{late_end}") not in ("", "+", "-", "()"):
        return NOT_A_NUMBER
    minus = "-" if signs in ("-", "()") else ""
    if unit == "%":
        exponent = f"e{int(exponent[1:] or 0) - 2}"
    point, comma = (
        float(minus + digits.translate(table) + exponent) if style.fullmatch(digits) else math.nan
        for style, table in ((_POINT, _FROM_POINT), (_COMMA, _FROM_COMMA))
    )
    impossible = math.isnan(point) and math.isnan(comma)
    return NOT_A_NUMBER if impossible else (point, comma, currency + unit)


def is_number(cell: Any) -> bool:
    """Say whether a cell spells a number, with either decimal mark."""
    return read_number(cell) is not NOT_A_NUMBER


def is_gap(cell: Any) -> bool:
    """Say whether a cell stands for a number that is not known."""
    return isinstance(cell, str) and bool(_NO_NUMBER.fullmatch(cell.strip()))


def is_word(cell: Any) -> bool:
    """Say whether a cell holds something, and that is not a number."""
    return not is_number(cell) and not is_gap(cell)


def is_date(cell: Any) -> bool:
    """Say whether a cell holds a date or a time of day."""
    return bool(_DATE.fullmatch(str(cell).strip()))


def as_text(cell: Any) -> str:
    """Return a cell as a name or a label: with single spaces, composed accents and 3 for 3.0."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).replace("\ufeff", "").split())
    return re.sub(r"^(-?\d+)\.0$|^'(?=[-+=@])", r"\1", text)  # it also undoes `defuse`


def name_key(name: Any) -> str:
    """Return a name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", as_text(name))).casefold()


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@")) and is_word(text)
    return f"'{text}" if is_formula else text


def quote(cell: Any) -> str:
    """Return a cell in quotes and on one line, cut to a length that suits a message."""
    text = " ".join(str(cell).split())
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def listed(names: Iterable[str], most: int = 12) -> str:
    """Return names in quotes, for a message, and a count in place of the end of a long list."""
    return and_more([quote(name) for name in names], most)
