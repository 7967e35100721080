from collections.abc import Mapping

from django import template
from django.conf import settings
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

from shop import language
from shop.values import addresses, money, skus

register = template.Library()
register.filter("money", money.display)
register.filter("percent", language.percent)
register.filter("options", skus.describe)
register.filter("label", skus.label)


@register.filter
def address(stored: Mapping[str, str]) -> SafeString:
    """Each line takes its own direction, or Arabic would pull a house number out of place."""
    return format_html_join(mark_safe("<br>"), "<bdi>{}</bdi>", zip(addresses.lines(stored)))


@register.simple_tag
def shop_name() -> str:
    return str(settings.SHOP_NAME)
