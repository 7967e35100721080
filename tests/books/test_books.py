"""Every movement of money, on its day and at its rates."""

import io
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from openpyxl import load_workbook

from orders.cancelling import cancel
from payments import contract as payments
from payments.models import Payment
from payments.sandbox.models import SandboxRefund
from tests.admin.staff import login
from tests.books.trading import (
    ALWAYS,
    BASKET,
    BERLIN,
    bank,
    exported,
    refund_outside,
    rows,
    sell,
    send_off,
    table,
)
from tests.support.returns import make_return

NOVEMBER = date(2030, 11, 1), date(2030, 11, 30)
DECEMBER = date(2030, 12, 1), date(2030, 12, 31)
CHARGE = [("charge", "INV-000001", "19", 3257, 619), ("charge", "INV-000001", "7", 2172, 152)]


def on(world, *moment):
    world.clock.move_to(datetime(2030, *moment, tzinfo=UTC))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_refund_in_december_leaves_november_as_it_was(germany, format):
    on(germany, 11, 20)
    order = send_off(germany, sell(germany))
    before = exported(*NOVEMBER, format)
    on(germany, 12, 3)
    make_return(order, restock={"BOOK": 1})
    germany.run()

    assert exported(*NOVEMBER, format) == before
    assert rows(*NOVEMBER) == CHARGE
    assert table(exported(*DECEMBER)) == [
        {"date": "2030-12-03", "kind": "refund", "order": str(order.number)}
        | {"invoice": "CN-000001", "reference": payments.statement(order.id).refunds[0].reference}
        | {"country": "DE", "percent": "7", "net": "-20.00", "tax": "-1.40", "gross": "-21.40"}
        | {"currency": "USD"}
    ]


def test_an_invoice_that_comes_after_midnight_leaves_the_month_of_its_charge_as_it_was(germany):
    on(germany, 11, 30, 23, 59, 59)
    order = germany.place(BASKET, address=BERLIN)
    germany.run_until("create_shipment")
    before = exported(*NOVEMBER)
    germany.advance(60)

    assert order.invoices.get().issued_on == DECEMBER[0]
    assert (exported(*NOVEMBER), len(table(before))) == (before, 2)


def test_days_are_the_shops(germany, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    on(germany, 11, 30, 15)
    sell(germany)

    assert (rows(*NOVEMBER), table(exported(*DECEMBER))[0]["date"]) == ([], "2030-12-01")


def test_a_dispute_that_is_won_comes_back_on_its_own_day(germany):
    on(germany, 11, 20)
    order = send_off(germany, sell(germany))
    bank(germany, order, "open", 1000)
    before = rows(*NOVEMBER)
    on(germany, 12, 3)
    bank(germany, order, "won", 1000)
    back = [
        ("chargeback", "INV-000001", "19", 525, 100),
        ("chargeback", "INV-000001", "7", 350, 25),
    ]

    assert rows(*DECEMBER) == back
    assert rows(*NOVEMBER) == before == CHARGE + [(*row[:3], -row[3], -row[4]) for row in back]


@pytest.mark.parametrize("outcome", ["won", "lost"])
def test_a_return_during_a_dispute_is_booked_at_its_credit_notes_rates(germany, outcome):
    order = send_off(germany, sell(germany))
    bank(germany, order, "open", 1000)
    germany.clock.shift(60)
    make_return(order, restock={"BOOK": 1})
    germany.run()
    bank(germany, order, outcome, 1000)
    back = [
        ("chargeback", "INV-000001", "19", 525, 100),
        ("chargeback", "INV-000001", "7", 350, 25),
    ]

    assert rows()[4:] == [("refund", "CN-000001", "7", -2000, -140), *back * (outcome == "won")]


def test_a_refund_that_comes_back_is_a_positive_row_and_its_next_try_is_at_the_same_rate(germany):
    order = send_off(germany, sell(germany))
    make_return(order, restock={"BOOK": 1})
    germany.run()
    SandboxRefund.objects.update(state="failed")
    payments.report("sandbox", payments.statement(order.id).reference)
    germany.run()
    by_hand = payments.take_over(order.id, amount=2140, actor="ann", reason="It bounced")
    payments.record(order.id, by_hand, handed_back=False, actor="ann", reason="Transfer")

    assert rows()[2:] == [("refund", "CN-000001", "7", n * 2000, n * 140) for n in (-1, 1, -1)]


def test_a_chargeback_after_a_whole_refund_is_booked_in_full(germany):
    order = sell(germany)
    cancel(order, actor="tests")
    germany.run()
    bank(germany, order, "lost")

    assert [row[:2] for row in rows()[2::2]] == [
        ("refund", "CN-000001"),
        ("chargeback", "INV-000001"),
    ]
    assert [row[2:] for row in rows()[4:]] == [("19", -3257, -619), ("7", -2172, -152)]


def test_money_that_moved_for_an_order_that_was_never_confirmed_is_there_too(germany):
    sell(germany, {"BOOK": 1}, address=BERLIN | {"line1": "REFUSE"})
    sell(germany, payment_method="pm_declined")

    assert rows() == [("charge", "", "7", 2458, 172), ("refund", "", "7", -2458, -172)]


def test_pages_that_end_within_one_instant_lose_and_repeat_nothing(germany, monkeypatch):
    for _ in range(5):
        refund_outside(germany, sell(germany), 100)
    whole = exported(*ALWAYS)
    monkeypatch.setattr("payments.movements.PAGE", 2)
    monkeypatch.setattr("orders.books.rows.PAGE", 3)

    assert (exported(*ALWAYS), len(table(whole))) == (whole, 20)


def test_a_workbook_has_dates_numbers_and_text_and_goes_on_to_a_second_sheet(germany, monkeypatch):
    monkeypatch.setattr("backoffice.books.xlsx.ROWS_A_SHEET", 3)
    on(germany, 11, 20)
    first = sell(germany)
    on(germany, 11, 21)
    sell(germany)
    Payment.objects.update(reference="=1+1<\x07")
    book = load_workbook(io.BytesIO(exported(*NOVEMBER, "xlsx")))
    sheet = book.worksheets[0]

    assert [(each.title, each.max_row) for each in book] == [("Books", 4), ("Books 2", 2)]
    assert [cell.value for cell in sheet[1]] == list(table(exported(*NOVEMBER))[0])
    assert [cell.value for cell in sheet[2]] == [
        *(datetime(2030, 11, 20), "charge", first.number, "INV-000001", "=1+1< ", "DE"),  # noqa: DTZ001
        *(19, 32.57, 6.19, 38.76, "USD"),
    ]
    assert (sheet["E2"].data_type, sheet["H2"].number_format) == ("s", "0.00")
    assert table(exported(*NOVEMBER))[0]["reference"].startswith("'=")
    assert load_workbook(io.BytesIO(exported(*DECEMBER, "xlsx"))).active.max_row == 1


def test_the_command_and_the_admin_give_the_same_file_and_the_page_its_totals(germany, tmp_path):
    make_return(send_off(germany, sell(germany)), restock={"BOOK": 1})
    germany.run()
    days = {"first": timezone.localdate() - timedelta(days=1), "last": timezone.localdate()}
    staff, url = login("Operators"), "/admin/orders/invoice/books/"

    for format in ("csv", "xlsx"):
        file = tmp_path / f"books.{format}"
        call_command("export_books", file, f"--from={days['first']}", f"--to={days['last']}")
        assert staff.get(url, days | {"format": format}).getvalue() == file.read_bytes()
    page = staff.get(url, days).context
    assert [(row.percent, row.amounts) for row in page["rows"] + page["sums"]] == [
        ("19", [3876, 0, 0, 3876, 3257, 619]),
        ("7", [2324, -2140, 0, 184, 172, 12]),
        ("", [6200, -2140, 0, 4060, 3429, 631]),
    ]
    assert url in staff.get("/admin/").text
    assert login("Viewers", name="vic").get(url, days).status_code == 403


@pytest.mark.parametrize(
    ("name", "first", "words"),
    [
        ("books.pdf", "2030-11-01", "must end in .csv or .xlsx"),
        ("books.csv", "2030-11-31", "not a day"),
        ("books.csv", "0001-01-01", "not a day"),
        ("books.csv", "2030-12-01", "before"),
        ("nowhere/books.csv", "2030-11-01", "nowhere"),
    ],
)
def test_the_command_says_what_is_wrong_and_writes_nothing(world, tmp_path, name, first, words):
    with pytest.raises(CommandError, match=words):
        call_command("export_books", tmp_path / name, f"--from={first}", "--to=2030-11-30")
    assert not list(tmp_path.iterdir())
