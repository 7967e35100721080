import pytest

from tests.console.conftest import ann, dispatched, staff, stuck
from tests.events.conftest import receiver
from tests.storefront.conftest import shopper

__all__ = ["ann", "dispatched", "receiver", "shopper", "staff", "stuck"]


@pytest.fixture(autouse=True)
def mail_folder(settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    return settings.EMAIL_FILE_PATH


@pytest.fixture
def erase(world, api):
    def ask(email="buyer@example.com", *, finish=True):
        reply = api.post("/api/erasures/", {"email": email})
        if finish and reply.status_code == 202:
            world.run()
            assert api.get(reply["Location"]).json()["status"] == "completed"
        return reply

    return ask
