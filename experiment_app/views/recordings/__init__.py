"""The pages under /recordings/."""
