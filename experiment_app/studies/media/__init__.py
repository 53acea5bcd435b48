"""Videos and images: checking an upload, removing its metadata, and storing it."""
