"""`make messages`: brings each translation into line with the source, and compiles it.

Babel does all of it, so nobody needs GNU gettext.
"""

import sys
from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[2]
LOCALES = ROOT / "shop" / "locale"
KEYWORDS = extract.DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def buyers_templates():
    every = sorted(path for path in (ROOT / "templates").rglob("*") if path.is_file())
    staffs = ("admin/", "rest_framework/", "email/alerts", "shipping/")
    return [p for p in every if not p.relative_to(ROOT / "templates").as_posix().startswith(staffs)]


def modules():
    """The back office is in English."""
    packages = {path.parent for path in ROOT.glob("*/__init__.py")}
    packages -= {ROOT / "tests", ROOT / "benchmarks", ROOT / "backoffice"}
    return sorted(path for package in packages for path in package.rglob("*.py"))


@cache
def marked():
    """Every message in the source."""
    found = Catalog()
    for path in [*buyers_templates(), *modules()]:
        source = path.read_text()
        if path.suffix != ".py":
            source = "\n".join(line.strip() for line in templatize(source).splitlines())
        elif "gettext" not in source:
            continue
        for _, id, _, context in extract.extract("python", BytesIO(source.encode()), KEYWORDS):
            found.add(id, locations=[(path.relative_to(ROOT).as_posix(), None)], context=context)
    return found


def translations():
    return sorted(LOCALES.glob("*/LC_MESSAGES/django.po"))


def read(path):
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def compiled(catalogue):
    file = BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def keys(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


def untranslated(catalogue):
    def forms(message):
        return message.string if message.pluralizable else [message.string]

    return [each.id for each in catalogue if each.id and (each.fuzzy or not all(forms(each)))]


def update(path):
    catalogue = read(path)
    catalogue.update(marked(), no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compiled(read(path)))
    return untranslated(catalogue)


def start(language):
    path = LOCALES / language / "LC_MESSAGES" / "django.po"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        pofile.write_po(file, Catalog(language, project="Shop", header_comment="", fuzzy=False))


if __name__ == "__main__":
    for language in sys.argv[1:]:
        start(language)
    missing = [f"{path}: {id!r}" for path in translations() for id in update(path)]
    if missing:
        sys.exit("\n".join([*missing, "Fill in the msgstr of each, and run this again."]))
