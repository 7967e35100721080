"""Two people confirm the same operation at the same instant."""

import pytest

from tests.admin.staff import choose, filled
from tests.admin.test_confirming import at_once
from tests.console.operations import count_runs, operations, scenario


@pytest.mark.parametrize(("model_admin", "op", "name", "from_list"), list(operations()))
def test_only_one_of_them_acts(request, staff, monkeypatch, model_admin, op, name, from_list):
    row, fields = scenario(request, name)
    runs, sendings = count_runs(op, monkeypatch), []
    for person, by_list in (("olga", False), ("otto", from_list)):
        client = staff(person, is_superuser=True)
        url = model_admin.url("changelist") if by_list else model_admin.url(op.name, row)
        page = choose(client, url, op.name, [row.pk]) if by_list else client.get(url)
        sendings.append((client, url, filled(page) | {"reason": "Because."} | fields))

    first, second = sorted(at_once(*sendings), key=lambda reply: -reply.status_code)
    assert (len(runs), first.status_code) == (1, 302)
    assert "acted after you opened this form" in second.text
