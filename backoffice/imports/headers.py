"""Finding a file's header, and with it the program that wrote the file."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from backoffice.imports.columns import COLUMNS, MARKS
from backoffice.imports.dialects import native, shopify, woocommerce
from backoffice.imports.report import Faulty, Heading
from backoffice.imports.table import Dialect, Header, Options, legible
from shop.errors import quoted
from shop.values import numbers

DIALECTS = (shopify.DIALECT, woocommerce.DIALECT, native.DIALECT)
MATCHABLE = [name for name in COLUMNS if name != MARKS.name]

HEADER_WITHIN = 100  # rows from the top
MAX_COLUMNS = 16_384  # the width of a spreadsheet
MOST_MATCHED = 200  # headings on the page, which is within the fields that a request may have

IN_ANOTHER_LANGUAGE = (
    "If it is from WooCommerce, set your profile's language there to English and export again, "
    "which keeps variants and sale prices."
)

WORD = re.compile(r"[^\W_]+|[$¢-¥₠-⃀%]")
WEIGHT = ("weight", "weight in", "gewicht")
GRAMS_IN = {"g": "1", "kg": "1000", "lb": "453.59237", "oz": "28.349523125"}
UNITS = {"grams": "g", "kgs": "kg", "lbs": "lb", "pounds": "lb", "ounces": "oz", "kilograms": "kg"}


class HeaderSearch:
    def __init__(self, wanted: Sequence[str], options: Options) -> None:
        self.wanted, self.options = wanted, options
        self.matches = {_key(heading): column for heading, column in options.columns.items()}
        self.likeliest: list[Heading] = []

    def among(self, rows: Iterable[Sequence[str]]) -> Header | None:
        """The first row that gives the SKU and a wanted column. Titles above it are passed over."""
        for number, headings in enumerate(rows, 1):
            if len(headings) > MAX_COLUMNS:
                continue
            names = [plain(heading) for heading in headings]
            dialect = next(each for each in DIALECTS if each.recognises(set(names)))
            meanings = _meanings(dialect, names)
            fields = list(map(self.matches.get, map(_key, headings), meanings, strict=True))
            offered = _matchable(headings, meanings) if dialect is native.DIALECT else []
            header = _header(number, headings, dialect, fields, offered)
            if "sku" in header.columns and any(each in header.columns for each in self.wanted):
                self._check(header, fields)
                return header
            if dialect is not native.DIALECT:
                lacking = f"This export from {dialect.origin} has no {self.wanted[0]} column."
                raise Faulty(lacking)
            self.likeliest = max(self.likeliest, offered, key=len)
        return None

    def failure(self, advice: str = "") -> Faulty:
        needed = f"sku and another, such as {' or '.join(self.wanted[:2])}"
        if len(self.likeliest) > 1:
            found = ", ".join(quoted(heading.text) for heading in self.likeliest[:20])
            advice = f"The file has {found}. Rename them, or {self.options.controls.columns}."
            if self.likeliest[0].text == "ID":  # in every language
                advice += f" {IN_ANOTHER_LANGUAGE}"
        return Faulty(
            f"No header was found: one of the first {HEADER_WITHIN} rows must have the column "
            f"headings {needed}. {advice}".strip(),
            headings=self.likeliest if len(self.likeliest) > 1 else (),
        )

    def _check(self, header: Header, fields: Sequence[str]) -> None:
        for field in header.positions:
            is_read = field not in COLUMNS or field in self.wanted or not COLUMNS[field].kind
            if is_read and fields.count(field) > 1:
                twice = f"Row {header.row} has two {field} columns. Remove or rename one"
                advice = f", or {self.options.controls.columns}." if header.matchable else "."
                raise Faulty(twice + advice, headings=header.matchable)
        for heading in self.options.columns:
            if _key(heading) not in map(_key, header.headings):
                lacking = f"Row {header.row} has no heading {quoted(heading)} to match."
                raise Faulty(lacking, headings=header.matchable)


def plain(heading: str) -> str:
    """Unit_Price (USD) is the unit price. A price in another currency is some other column."""
    name = " ".join(WORD.findall(heading.casefold()))
    for suffix in numbers.currency_marks():
        if name.endswith(f"price {suffix.casefold()}"):
            name = name[: -len(suffix) - 1]
    return name


def column_named(heading: str) -> str:
    return _field(native.DIALECT, plain(heading))


def grams_per_unit(heading: str) -> Decimal:
    """Weights are in the unit that ends their heading, and otherwise in grams."""
    return Decimal(GRAMS_IN.get(_unit(plain(heading)), 1))


def _key(heading: str) -> str:
    return " ".join(heading.casefold().split())


def _unit(name: str) -> str:
    word = name.rpartition(" ")[2]
    return UNITS.get(word, word)


def _field(dialect: Dialect, name: str) -> str:
    is_weight = name.rpartition(" ")[0] in WEIGHT and _unit(name) in GRAMS_IN
    return "weight_grams" if is_weight else dialect.fields.get(name, "")


def _meanings(dialect: Dialect, names: Sequence[str]) -> list[str]:
    """A "Group" or a "Position" is about variants only in a file that has their options."""
    fields = [_field(dialect, name) for name in names]
    if dialect is native.DIALECT:
        for column in COLUMNS.values():
            if column.beside and column.beside not in fields:
                fields = ["" if field == column.name else field for field in fields]
    return fields


def _matchable(headings: Sequence[str], meanings: Sequence[str]) -> list[Heading]:
    texts = dict(zip(map(str.strip, headings[:MOST_MATCHED]), meanings, strict=False))
    return [
        Heading(" ".join(text.split()), column)
        for text, column in texts.items()
        if column != MARKS.name and text and "".join(text.split()).isprintable()
    ]


def _header(
    number: int,
    headings: Sequence[str],
    dialect: Dialect,
    fields: Sequence[str],
    matchable: Sequence[Heading],
) -> Header:
    known = dict.fromkeys([*dialect.fields.values(), "weight_grams"])
    positions = {field: fields.index(field) for field in known if field in fields}
    columns = {}
    for column in COLUMNS:
        sources = (column, *dialect.sources.get(column, ()))
        if source := next((field for field in sources if field in positions), None):
            heading = legible(headings[positions[source]])
            own = dialect is native.DIALECT and column_named(heading) == column
            columns[column] = column if own else heading
    return Header(number, headings, dialect, positions, columns, matchable)
