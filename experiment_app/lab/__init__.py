"""The stimulus lab: drawing stimuli, watching the models, and searching."""
