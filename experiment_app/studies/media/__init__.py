"""Videos and images: `checking` an upload, and `storing` it."""
