"""The commands that the docs give, so that tests run those and not copies of them."""

import re
import shlex
import subprocess

from tests.support.live import ROOT, SHOP


def example(page, heading):
    """The first code block under a heading."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1]
    return re.search(r"```\w+\n(.*?)```", section, re.DOTALL)[1]


def follow(shop, page, heading, *, check=True, **variables):
    script = f'shop() {{ {shlex.join(SHOP)} "$@"; }}\n{example(page, heading)}'
    done = subprocess.run(
        ["sh", "-euc", script],
        env=shop.environment | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done
