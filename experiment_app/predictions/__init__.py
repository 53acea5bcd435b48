"""The models' output for a set of stimuli, computed once and stored."""
