"""Text in a CSV file must not run as a formula when a spreadsheet opens it."""

import re

# Text that already has apostrophes there gets one more, so that reading can always take one away.
FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
