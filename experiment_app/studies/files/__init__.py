"""A study as files: a protocol, with the stimulus sets, media and recordings that it names."""
