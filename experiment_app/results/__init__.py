"""People against the models: reports, fits, power analysis and simulation."""
