"""Saving a form changes only what the person changed.

The page carries a fingerprint of each field as it was opened. A field that comes back the same is
given the row's present value. One that both the person and someone else have changed is queried.
"""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.forms.formsets import DELETION_FIELD_NAME

from shop.admin.sending import fingerprint

OPENED = "_opened"

Inputs = dict[str, list[str]]  # what a browser sends for one field, by input name


class Merging(forms.ModelForm[Any]):
    data: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.queries: dict[str | None, str] = {}
        self.fingerprints: dict[str, str] = {}  # for the page that is sent next
        self.row = f"{(self.prefix or '').rpartition('-')[0]}:{self.instance.pk}"
        editable = {
            name: field
            for name, field in self.fields.items()
            if not (field.disabled or field.widget.is_hidden)
        }
        for field in editable.values():  # or Back would put old typing beside new fingerprints
            field.widget.attrs.setdefault("autocomplete", "off")
        if not self.instance._state.adding:
            self._merge(editable, _read(self.data.get(OPENED, ""), self.row))

    def full_clean(self) -> None:
        super().full_clean()
        for name, query in self.queries.items():
            self.add_error(name, query)

    def _merge(self, fields: dict[str, forms.Field], was: dict[str, str]) -> None:
        self.data = data = self.data.copy() if was else self.data
        for name, field in fields.items():
            initial = self.get_initial_for_field(field, name)
            present = _inputs(field.widget, self.add_prefix(name), field.prepare_value(initial))
            now = self.fingerprints[name] = _fingerprint(present)
            if was.get(name, now) == now:
                continue
            if (sent := self._sent(name, present)) in (None, was[name]):
                for key, values in present.items() if sent else ():
                    data.setlist(key, values)
            elif field.has_changed(initial, self[name].data):  # 15 is still 15.00
                self.queries[name] = (
                    f"Someone else changed this to “{_words(field, present)}” after you opened "
                    "the form. Save again to replace that with yours."
                )
        if was and was != self.fingerprints and data.pop(self.add_prefix(DELETION_FIELD_NAME), ""):
            self.queries[None] = "Someone else has changed this. Delete it again if you mean to."

    def _sent(self, name: str, inputs: Inputs) -> str | None:
        """None for a file that was left alone: a browser sends nothing for it."""
        widget = self.fields[name].widget
        if widget.needs_multipart_form:
            file = widget.value_from_datadict(self.data, self.files, self.add_prefix(name))
            return None if file is None else "another file"
        return _fingerprint({key: self.data.getlist(key) for key in inputs})


def opened(page: Iterable[Any]) -> str:
    """What a page with these forms must carry."""
    return json.dumps({form.row: form.fingerprints for form in page if isinstance(form, Merging)})


def _read(text: str, row: str) -> dict[str, str]:
    try:
        return dict(json.loads(text)[row])
    except ValueError, LookupError, TypeError, RecursionError:
        return {}


def _inputs(widget: Any, name: str, value: Any) -> Inputs:
    widget = getattr(widget, "widget", widget)  # the admin wraps the widgets of relations
    if hasattr(widget, "widgets_names"):  # several inputs, such as a date and a time
        values = value if isinstance(value, list | tuple) else widget.decompress(value)
        inputs: Inputs = {}
        for part, suffix, each in zip(widget.widgets, widget.widgets_names, values, strict=False):
            inputs |= _inputs(part, name + suffix, each)
        return inputs
    if isinstance(widget, forms.CheckboxInput):
        return {name: ["on"] if widget.check_test(value) else []}
    text = value if widget.needs_multipart_form else widget.format_value(value)
    return {name: text if isinstance(text, list) else [str(text or "")]}


def _fingerprint(inputs: Inputs) -> str:
    """Browsers rewrite line ends, and send choices in the page's order."""
    tidy = [[text.strip().splitlines() for text in values] for values in inputs.values()]
    return fingerprint([sorted(filter(None, values)) for values in tidy])[:12]


def _words(field: Any, inputs: Inputs) -> str:
    if isinstance(field, forms.BooleanField):
        return "yes" if any(inputs.values()) else "no"
    labels = {str(value): label for value, label in getattr(field, "choices", ())}
    return ", ".join(str(labels.get(text, text)) for each in inputs.values() for text in each)
