"""Each shipped translation has every message, and what ships is what was written."""

import ast
import re
from html.parser import HTMLParser
from io import BytesIO

import pytest
from babel.messages.checkers import python_format
from babel.messages.mofile import read_mo
from django.template.base import Lexer, TokenType

from tests.language import catalogue
from tests.language.catalogue import ROOT

pytestmark = pytest.mark.embedded

each_translation = pytest.mark.parametrize(
    "path", catalogue.translations(), ids=lambda path: path.parents[1].name
)
REMEDY = "Run `make messages`, fill in each msgstr that it names, and run it again."


def test_german_is_shipped():
    assert "de" in [path.parents[1].name for path in catalogue.translations()]


@each_translation
def test_it_has_the_messages_of_the_source_and_no_others(path):
    assert catalogue.keys(catalogue.read(path)) == catalogue.keys(catalogue.marked()), REMEDY


@each_translation
def test_every_message_is_translated_and_keeps_its_placeholders(path):
    translation = catalogue.read(path)

    assert catalogue.untranslated(translation) == [], REMEDY
    for message in filter(lambda each: each.id, translation):
        python_format(translation, message)
        named = [set(re.findall(r"%\((\w+)\)", str(text))) for text in (message.id, message.string)]
        assert named[0] == named[1], message.id


@each_translation
def test_the_compiled_file_is_current(path):
    def messages(compiled):
        return {(m.context, str(m.id)): m.string for m in read_mo(BytesIO(compiled)) if m.id}

    shipped, fresh = path.with_suffix(".mo").read_bytes(), catalogue.compiled(catalogue.read(path))

    assert messages(shipped) == messages(fresh), REMEDY


class Words(HTMLParser):
    """What a reader, or a screen reader, gets from some HTML."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        spoken = ("alt", "title", "placeholder", "aria-label", "data-offline")
        self.found += [value or "" for name, value in attributes if name in spoken]

    def handle_data(self, data):
        self.found.append(data)


def unmarked_in_template(source):
    kept, inside = [], False
    for token in Lexer(source).tokenize():
        if token.token_type is TokenType.BLOCK and "blocktrans" in token.contents.split()[0]:
            inside = not inside
        kept.append(token.contents if token.token_type is TokenType.TEXT and not inside else " ")
    return re.findall(r"[A-Za-z]{2,}", " ".join(Words("".join(kept)).found))


def unmarked_in_module(source):
    """Strings that read as a sentence or a label, and are neither marked nor a docstring."""
    tree, excused = ast.parse(source), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            excused.add(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in catalogue.KEYWORDS:
            excused.update(node.args)
        elif isinstance(node, ast.Dict):
            excused.update(node.keys)
        elif isinstance(node, ast.Subscript):
            excused.add(node.slice)
    strings = (n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in excused)
    return [s for s in strings if isinstance(s, str) and re.match(r"\s*[A-Z][a-z]+( |$)", s)]


def test_no_template_for_buyers_has_an_unmarked_word():
    found = {p.name: unmarked_in_template(p.read_text()) for p in catalogue.buyers_templates()}

    assert {name: words for name, words in found.items() if words} == {}


def test_no_module_that_writes_for_buyers_has_an_unmarked_sentence():
    not_for_buyers = (
        "Replaced by a new checkout.",
        "One network's unpaid",
        "Someone may be testing",
    )
    not_for_buyers += ("Pages go on without", "Shown", "Lax")
    patterns = ["storefront/**/*.py", "orders/notifications/*.py", "orders/receipt.py"]
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    found = [(path.name, text) for path in paths for text in unmarked_in_module(path.read_text())]

    assert [(name, text) for name, text in found if not text.startswith(not_for_buyers)] == []


def test_those_two_checks_see_what_is_unmarked_and_nothing_else():
    template = '<a title="Go on" class="wide">{% translate "Pay" %} {{ sum }} now</a>'
    module = '"""Some module."""\nx = [_("We are"), f"You paid {sum}.", "Total", "a_code"]'

    assert unmarked_in_template(template) == ["Go", "on", "now"]
    assert sorted(unmarked_in_module(module)) == ["Total", "You paid "]
