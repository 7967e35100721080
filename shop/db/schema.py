"""A migration operation that changes a large table quickly."""

from typing import Any

from django.db import migrations


class AddColumn(migrations.AddField):
    """For a field with no index. On SQLite, `AddField` copies the table to give it a default."""

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        connection = schema_editor.connection
        model = to_state.apps.get_model(app_label, self.model_name)
        if connection.vendor != "sqlite" or not self.allow_migrate_model(connection.alias, model):
            super().database_forwards(app_label, schema_editor, from_state, to_state)
            return
        field = model._meta.get_field(self.name)
        column, _ = schema_editor.column_sql(model, field)
        default = schema_editor.quote_value(schema_editor.effective_default(field))
        check = field.db_parameters(connection)["check"]
        # Or SQLite would test every row against every constraint that the table has.
        schema_editor.execute("PRAGMA ignore_check_constraints = ON")
        schema_editor.execute(
            f'ALTER TABLE "{model._meta.db_table}" ADD COLUMN "{field.column}" {column} '
            f"DEFAULT {default}{f' CHECK ({check})' if check else ''}",
            None,
        )
        schema_editor.execute("PRAGMA ignore_check_constraints = OFF")
