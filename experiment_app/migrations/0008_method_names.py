from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiment_app", "0007_media"),
    ]

    operations = [
        migrations.AlterField(
            model_name="analysis",
            name="method",
            field=models.CharField(
                choices=[
                    ("default", "Default method"),
                    ("paper", "Crick and Scassellati’s method"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="recordingcollection",
            name="method",
            field=models.CharField(
                choices=[
                    ("default", "Default method"),
                    ("paper", "Crick and Scassellati’s method"),
                ],
                default="default",
                max_length=10,
            ),
        ),
    ]
