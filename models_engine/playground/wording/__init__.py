"""From what was inferred to English."""
