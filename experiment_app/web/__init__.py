"""What every page and endpoint shares: forms, errors, figures and safe writes."""
