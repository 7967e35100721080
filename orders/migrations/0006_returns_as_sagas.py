"""A return becomes a saga. Stored ones are done: their events' deliveries finish them."""

from collections import Counter
from itertools import groupby, islice

import django.db.models.deletion
import shop.db.clock
import shop.values.ids
import shop.values.money
from django.db import migrations, models

RENAME = migrations.RenameModel("Return", "StoredReturn")


def parts_of(order):
    """Each as [sku, quantity, amount, tax]."""
    added = not order.tax_included
    parts = {}
    for index, line in enumerate(order.items):
        paid = line["unit_price"] * line["quantity"] - line["discount"] + line["tax"] * added
        parts[f"line:{index}"] = [line["sku"], line["quantity"], paid, line["tax"]]
    tax = order.tax - sum(line["tax"] for line in order.items)
    return parts | {"shipping": ["", 1, order.shipping + tax * added, tax]}


def scaled(amount, numerator, denominator):
    return (2 * amount * numerator + denominator) // (2 * denominator) if denominator else 0


def share_out(stored, paid, left):
    """Its money goes to the units that it restocked, and the rest pro rata to what is left."""
    wanted, unplaced, worth, shares = Counter(stored.restock), stored.amount, 0, []

    def take(name, quantity, amount):
        part = left[name]
        amount = min(amount, unplaced, part[2])
        tax = scaled(part[3], amount, part[2])
        part[1:] = part[1] - quantity, part[2] - amount, part[3] - tax
        if quantity or amount:
            share = {"part": name, "quantity": quantity, "amount": amount, "tax": tax}
            shares.append(share | {"points": 0, "goodwill": not quantity})
        return amount

    for name, (sku, ordered, amount, _) in paid.items():
        if quantity := min(wanted[sku], left[name][1]):
            wanted[sku] -= quantity
            back = ordered - left[name][1]
            claim = scaled(amount, back + quantity, ordered) - scaled(amount, back, ordered)
            worth += claim
            unplaced -= take(name, quantity, claim)
    spare = sum(part[2] for part in left.values())
    for name, part in left.items():
        amount, spare = scaled(unplaced, part[2], spare), spare - part[2]
        unplaced -= take(name, 0, amount)
    return {"worth": worth, "shares": shares}


def sagas(Return, stored_returns):
    for order, group in groupby(stored_returns, lambda each: each.order):
        paid, left = parts_of(order), parts_of(order)
        for each in group:
            yield Return(
                id=each.id,
                order_id=order.id,
                status="completed",
                phase="done",
                actor=each.actor,
                note=each.reason,
                created_at=each.created_at,
                accepted_at=each.created_at,
                settled_at=each.created_at,
                items=[
                    {"sku": sku, "quantity": units, "restock": True, "unsent": False}
                    for sku, units in each.restock.items()
                ],
                currency=order.currency,
                amount=each.amount,
                **share_out(each, paid, left),
            )


def copy(apps, schema_editor):
    alias, Return = schema_editor.connection.alias, apps.get_model("orders", "Return")
    stored = apps.get_model("orders", "StoredReturn").objects.using(alias).select_related("order")
    new = sagas(Return, stored.order_by("order", "created_at").iterator())
    while batch := list(islice(new, 2000)):
        Return.objects.using(alias).bulk_create(batch)


class Migration(migrations.Migration):
    dependencies = [("orders", "0005_refunded")]

    operations = [
        # Wrapped, so that Django leaves the content type with the name.
        migrations.SeparateDatabaseAndState([RENAME], [RENAME]),
        migrations.CreateModel(
            name='Return',
            fields=[
                ('number', models.BigAutoField(primary_key=True, serialize=False)),
                ('id', models.UUIDField(default=shop.values.ids.new_id, editable=False, unique=True)),
                ('traceparent', models.CharField(blank=True, max_length=55)),
                ('steps', models.JSONField(default=list)),
                ('without_undo', models.JSONField(blank=True, default=list)),
                ('phase', models.CharField(choices=[('running', 'Running'), ('compensating', 'Compensating'), ('done', 'Done'), ('undone', 'Undone')], default='running', max_length=12)),
                ('settled_at', models.DateTimeField(blank=True, null=True)),
                ('reason_code', models.CharField(blank=True, max_length=32, verbose_name='reason')),
                ('reason', models.TextField(blank=True, verbose_name='reason in words')),
                ('stopped_at', models.CharField(blank=True, max_length=32)),
                ('step', models.CharField(blank=True, help_text='What runs next, if anything.', max_length=32)),
                ('undos', models.JSONField(blank=True, default=dict)),
                ('data', models.JSONField(blank=True, default=dict)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('failing_since', models.DateTimeField(blank=True, null=True)),
                ('awaiting', models.CharField(blank=True, max_length=8)),
                ('action_url', models.TextField(blank=True)),
                ('due_at', models.DateTimeField(blank=True, null=True)),
                ('token', models.UUIDField(blank=True, null=True)),
                ('straggling', models.BooleanField(default=False)),
                ('lost_leases', models.PositiveIntegerField(default=0)),
                ('woken', models.BooleanField(default=False)),
                ('cancel_requested', models.BooleanField(default=False)),
                ('needs_attention', models.BooleanField(default=False)),
                ('order', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='returns', to='orders.order', to_field='id')),
                ('status', models.CharField(choices=[('requested', 'Requested'), ('processing', 'Processing'), ('completed', 'Completed'), ('rejected', 'Rejected')], default='processing', max_length=10)),
                ('by_buyer', models.BooleanField(default=False)),
                ('actor', models.TextField(blank=True, help_text="Who made it, or decided the buyer's request.")),
                ('key', models.TextField(blank=True, help_text="Its maker's name and idempotency key.")),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('note', models.TextField(blank=True, help_text="Why, in its maker's words.")),
                ('rejection', models.TextField(blank=True, help_text='Why not, as its maker was told.')),
                ('created_at', models.DateTimeField(default=shop.db.clock.now)),
                ('accepted_at', models.DateTimeField(blank=True, help_text='Its point of no return.', null=True)),
                ('items', models.JSONField(default=list)),
                ('shipping', models.BooleanField(default=False)),
                ('currency', models.CharField(max_length=3)),
                ('amount', shop.values.money.MoneyField(default=0)),
                ('worth', shop.values.money.MoneyField(default=0, help_text='What was paid for its items and shipping.')),
                ('points', models.PositiveBigIntegerField(default=0, help_text='Spent, and to be given back.')),
                ('shares', models.JSONField(default=list)),
            ],
            options={
                'default_permissions': (),
                'indexes': [models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='return_due'), models.Index(condition=models.Q(('token__isnull', False)), fields=['token'], name='return_held'), models.Index(condition=models.Q(('needs_attention', True)), fields=['number'], name='return_needy'), models.Index(fields=['status', 'number'], name='returns_by_status')],
                'constraints': [models.CheckConstraint(condition=models.Q(('due_at__isnull', False), models.Q(('phase__in', ['done', 'undone']), ('step', '')), _connector='OR'), name='orders_return_is_due_or_settled'), models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('key',), name='one_return_a_key')],
            },
        ),
        migrations.RunPython(copy),
        migrations.DeleteModel("StoredReturn"),
    ]
