"""The admin's upload form."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from backoffice.imports.headers import MATCHABLE
from backoffice.imports.importing import KINDS
from backoffice.imports.table import MAX_BYTES, MAX_ROWS, TOO_LARGE

ENCODINGS = [
    ("", "UTF-8 or Unicode text"),
    ("cp1252", "Western European (cp1252)"),
    ("cp1250", "Central European (cp1250)"),
    ("cp1251", "Cyrillic (cp1251)"),
    ("cp1253", "Greek (cp1253)"),
    ("cp1254", "Turkish (cp1254)"),
    ("cp1255", "Hebrew (cp1255)"),
    ("cp1256", "Arabic (cp1256)"),
    ("cp932", "Japanese (cp932)"),
    ("cp949", "Korean (cp949)"),
    ("gb18030", "Simplified Chinese (gb18030)"),
    ("cp950", "Traditional Chinese (cp950)"),
    ("mac-roman", "Macintosh (mac-roman)"),
    ("utf-16", "UTF-16"),
]
DECIMALS = [("", "As the file shows"), (".", "Point: 1,234.50"), (",", "Comma: 1.234,50")]


class OptionsForm(forms.Form):
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False)
    decimal = forms.ChoiceField(label="Decimal mark", choices=DECIMALS, required=False)
    sheet = forms.CharField(max_length=31, required=False, help_text="If several would do.")

    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in OptionsForm.base_fields}


class AgainForm(OptionsForm):
    """The same file once more: with other options, or for its other columns."""

    kind = forms.ChoiceField(label="Import", widget=forms.RadioSelect)

    field_order = ["kind", "file"]

    def __init__(self, *args: Any, kinds: Sequence[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["kind"]
        field.initial = next(iter(kinds), None)
        field.choices = [(kind, KINDS[kind].label) for kind in kinds]


class MatchForm(forms.Form):
    """Which column each of the file's headings is."""

    prefix = "column"

    def __init__(
        self, data: Any, *, headings: Sequence[Sequence[str]], matches: Mapping[str, str]
    ) -> None:
        super().__init__(data)
        self.headings, self.matches = headings, matches
        choices = [("", "Ignore"), *((name, name) for name in MATCHABLE)]
        for place, (heading, column) in enumerate(headings):
            self.fields[str(place)] = forms.ChoiceField(
                label=heading, choices=choices, initial=matches.get(heading, column), required=False
            )

    def options(self) -> dict[str, Any]:
        """Only what differs from a heading's own meaning. A form without it keeps the earlier."""
        matches = dict(self.matches)
        if any(field.html_name in self.data for field in self):
            chosen = zip(self.headings, self.cleaned_data.values(), strict=True)
            matches = {heading: column for (heading, own), column in chosen if column != own}
        return {"columns": matches} if matches else {}


class UploadForm(AgainForm):
    file = forms.FileField(
        max_length=255,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=f"CSV or XLSX, up to {MAX_ROWS:,} rows and {MAX_BYTES // 2**20} MB.",
    )

    def clean_file(self) -> UploadedFile[bytes]:
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > MAX_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        return file
