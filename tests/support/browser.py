"""Going from page to page in Chromium.

A click returns before the page that it asks for has arrived. Until that has loaded, it may lack
its fields and its scripts, and Back may fail. So whatever leads to another page goes through here.
"""

from contextlib import contextmanager

PATIENCE_MS = 120_000  # only stops a test that would never end


def new_context(chromium, **options):
    context = chromium.new_context(**options)
    context.set_default_timeout(PATIENCE_MS)
    return context


@contextmanager
def next_page(page):
    page.wait_for_load_state()  # or this page's load would be taken for the next one's
    with page.expect_event("load"):
        yield


def follow(control):
    with next_page(control.page):
        control.click()


def press(page, name, role="button", *, exact=False):
    follow(page.get_by_role(role, name=name, exact=exact))


def enter(page):
    with next_page(page):
        page.keyboard.press("Enter")


def log_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    press(page, "Log in")
