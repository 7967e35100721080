import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import shop.db.clock
import shop.values.ids
from shop.db.schema import AddColumn


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0009_callers_fields_and_feed"),
    ]

    operations = [
        migrations.CreateModel(
            name="TermsVersion",
            fields=[
                ("title", models.CharField(max_length=100)),
                (
                    "body",
                    models.TextField(
                        validators=[django.core.validators.MaxLengthValidator(100000)]
                    ),
                ),
                (
                    "format",
                    models.CharField(
                        choices=[("text", "Plain text"), ("html", "HTML")],
                        default="text",
                        help_text="Of HTML, only formatting, links and tables are shown.",
                        max_length=4,
                    ),
                ),
                (
                    "number",
                    models.AutoField(primary_key=True, serialize=False, verbose_name="version"),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=shop.db.clock.now, verbose_name="published"),
                ),
            ],
            options={
                "verbose_name": "version of the terms",
                "verbose_name_plural": "versions of the terms",
                "default_permissions": ("view",),
            },
        ),
        AddColumn(
            model_name="order",
            name="erased_at",
            field=models.DateTimeField(blank=True, help_text="When its buyer was.", null=True),
        ),
        AddColumn(
            model_name="order",
            name="terms_version",
            field=models.PositiveIntegerField(blank=True, help_text="As accepted.", null=True),
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("number", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "id",
                    models.UUIDField(default=shop.values.ids.new_id, editable=False, unique=True),
                ),
                ("traceparent", models.CharField(blank=True, max_length=55)),
                ("steps", models.JSONField(default=list)),
                ("without_undo", models.JSONField(blank=True, default=list)),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("compensating", "Compensating"),
                            ("done", "Done"),
                            ("undone", "Undone"),
                        ],
                        default="running",
                        max_length=12,
                    ),
                ),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                ("reason_code", models.CharField(blank=True, max_length=32, verbose_name="reason")),
                ("reason", models.TextField(blank=True, verbose_name="reason in words")),
                ("stopped_at", models.CharField(blank=True, max_length=32)),
                (
                    "step",
                    models.CharField(
                        blank=True, help_text="What runs next, if anything.", max_length=32
                    ),
                ),
                ("undos", models.JSONField(blank=True, default=dict)),
                ("data", models.JSONField(blank=True, default=dict)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("failing_since", models.DateTimeField(blank=True, null=True)),
                ("awaiting", models.CharField(blank=True, max_length=8)),
                ("action_url", models.TextField(blank=True)),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("token", models.UUIDField(blank=True, null=True)),
                ("straggling", models.BooleanField(default=False)),
                ("lost_leases", models.PositiveIntegerField(default=0)),
                ("woken", models.BooleanField(default=False)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("needs_attention", models.BooleanField(default=False)),
                ("actor", models.TextField()),
                ("created_at", models.DateTimeField(default=shop.db.clock.now)),
                ("order_count", models.PositiveIntegerField(verbose_name="orders")),
                ("known", models.JSONField(default=dict)),
            ],
            options={
                "permissions": [
                    ("erase_customer", "Can erase buyers"),
                    ("export_customer", "Can export buyers' data"),
                ],
                "abstract": False,
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["due_at"],
                        name="erasure_due",
                    ),
                    models.Index(
                        condition=models.Q(("token__isnull", False)),
                        fields=["token"],
                        name="erasure_held",
                    ),
                    models.Index(
                        condition=models.Q(("needs_attention", True)),
                        fields=["number"],
                        name="erasure_needy",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("due_at__isnull", False),
                            models.Q(("phase__in", ["done", "undone"]), ("step", "")),
                            _connector="OR",
                        ),
                        name="orders_erasure_is_due_or_settled",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=100)),
                (
                    "body",
                    models.TextField(
                        validators=[django.core.validators.MaxLengthValidator(100000)]
                    ),
                ),
                (
                    "format",
                    models.CharField(
                        choices=[("text", "Plain text"), ("html", "HTML")],
                        default="text",
                        help_text="Of HTML, only formatting, links and tables are shown.",
                        max_length=4,
                    ),
                ),
                ("slug", models.SlugField(help_text="Its address is /pages/SLUG/.", unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("terms", "Terms of sale, which buyers accept at checkout"),
                            (
                                "other",
                                "Information, such as a privacy notice or how to return goods",
                            ),
                        ],
                        max_length=5,
                    ),
                ),
                ("published", models.BooleanField(default=True)),
                (
                    "position",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="In the footer, lowest first."
                    ),
                ),
                (
                    "version",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="orders.termsversion",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "title"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "terms")),
                        fields=("kind",),
                        name="one_page_of_terms",
                        violation_error_message="Another page holds the terms of sale. Edit that one.",
                    )
                ],
            },
        ),
    ]
