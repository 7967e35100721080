from django.db import migrations


class Migration(migrations.Migration):
    """Apart from the move, since PostgreSQL cannot alter a table whose foreign keys await a check."""

    dependencies = [("catalog", "0003_images_and_search")]

    operations = [migrations.RemoveField(model_name="product", name="image")]
