"""From the tracks of one or more tables to one trajectory."""
