"""Every write that has a rule, and the reads that several interfaces share."""
