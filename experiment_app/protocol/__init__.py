"""What a study shows and asks, as plain data. Nothing here uses the database."""
