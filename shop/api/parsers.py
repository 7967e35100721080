from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from rest_framework import parsers
from rest_framework.exceptions import ParseError

MAX_NAME_LENGTH = 255


class JSONParser(parsers.JSONParser):
    """Strict: no NaN, no lone surrogates, no endless nesting."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read().removeprefix(b"\xef\xbb\xbf")
        if parser_context:  # for the browsable API, which shows a refused body again
            parser_context["request"].typed_body = body
        try:
            document = orjson.loads(body)
            orjson.dumps(document)  # it reads deeper than Python can recurse, and writes less deep
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        except orjson.JSONEncodeError:
            raise ParseError("The body is nested too deeply.") from None
        return document


class FormParser(parsers.FormParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        fields = super().parse(*args, **kwargs)
        _require_short(fields)
        return fields


class MultiPartParser(parsers.MultiPartParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        parts = super().parse(*args, **kwargs)
        _require_short([*parts.data, *parts.files])
        return parts


def _require_short(names: Iterable[str]) -> None:
    """The index in a name such as `items[0]sku` goes to `int`, which refuses a very long one."""
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise ParseError(f"A field's name has at most {MAX_NAME_LENGTH} characters.")
