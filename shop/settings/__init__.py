"""Settings, one module a subject. docs/settings.md lists the variables that they read."""

from shop.settings.console import *  # noqa: F403
from shop.settings.core import *  # noqa: F403
from shop.settings.notifications import *  # noqa: F403
from shop.settings.payments import *  # noqa: F403
from shop.settings.plugins import *  # noqa: F403
from shop.settings.shipping import *  # noqa: F403
from shop.settings.storefront import *  # noqa: F403
from shop.settings.telemetry import *  # noqa: F403
from shop.settings.web import *  # noqa: F403
from shop.settings.workers import *  # noqa: F403
