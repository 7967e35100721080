"""A worker of 0.1.0 that is left running must neither relay an event nor take a delivery.

It would pass over the new subscribers, and misread a parcel or a return. It reads the endpoints
before it relays, and whole deliveries before it takes any, so both now fail with nothing written.
"""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("shop", "0006_branding")]

    operations = [
        migrations.AlterModelTable("webhookendpoint", "shop_endpoint"),
        migrations.RenameField("delivery", "history", "notes"),
    ]
