"""What other code may ask of the catalog."""

from catalog.browsing import *  # noqa: F403
from catalog.importing import *  # noqa: F403
from catalog.prices import *  # noqa: F403
