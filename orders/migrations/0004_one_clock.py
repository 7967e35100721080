import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0003_dismissals'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='attention',
                name='raised_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='auditrun',
                name='started_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='auditrun',
                name='updated_at',
                field=models.DateTimeField(default=shop.db.clock.now, verbose_name='last progress'),
            ),
            migrations.AlterField(
                model_name='inboxevent',
                name='received_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='journalentry',
                name='at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='order',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='outboxevent',
                name='occurred_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='return',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
        ]),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(condition=models.Q(('network', ''), _negated=True), fields=['network', 'reason_code', 'created_at'], name='orders_by_network'),
        ),
    ]
