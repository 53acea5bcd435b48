"""From one described table to each object's positions. `extraction` runs the steps in order."""
