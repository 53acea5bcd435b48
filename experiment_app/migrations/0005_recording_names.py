from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0004_unique_study_links")]

    operations = [
        # The model keeps its table.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("collection", "experiment_app_collection"),
                migrations.RenameModel("Collection", "RecordingCollection"),
            ]
        ),
        migrations.RenameField("recording", "whole", "complete"),
        migrations.RenameField("analysis", "told", "finished"),
    ]
