"""The checkout's inputs. Django renders templates for each, and two for every option of a list,
which was a third of the page's cost."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django_stubs_ext import StrOrPromise

from shop.values import addresses


class TextInput(forms.TextInput):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        given = {"name": name, "value": self.format_value(value)}
        return format_html(
            '<input type="text"{}>', flatatt(given | self.build_attrs(self.attrs, attrs))
        )


class CountrySelect(forms.Widget):
    blank: StrOrPromise
    offered: Mapping[str, str] | None = None  # names by code, if not every country

    @property
    def countries(self) -> Mapping[str, str]:
        return self.offered or addresses.country_names()

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = _options((("", str(self.blank)), *self.countries.items()))
        chosen = format_html('value="{}"', value or "")
        return format_html(
            '<select name="{}"{}>{}</select>',
            name,
            flatatt(self.build_attrs(self.attrs, attrs)),
            mark_safe(options.replace(chosen, f"{chosen} selected")),
        )


@lru_cache(16)
def _options(choices: tuple[tuple[str, str], ...]) -> SafeString:
    return format_html_join("", '<option value="{}">{}</option>', choices)


class CountryField(forms.ChoiceField):
    def __init__(self, *, blank: StrOrPromise, autocomplete: str, **options: Any) -> None:
        super().__init__(widget=CountrySelect({"autocomplete": autocomplete}), **options)
        self.widget.blank = blank

    def valid_value(self, value: str) -> bool:
        return value in self.widget.countries
