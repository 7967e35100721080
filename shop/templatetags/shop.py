from django import template
from django.conf import settings

from shop.values import money

register = template.Library()
register.filter("money", money.display)


@register.simple_tag
def shop_name() -> str:
    return str(settings.SHOP_NAME)
