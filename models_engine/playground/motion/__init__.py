"""From raw tracks to clean, evenly sampled motion."""
