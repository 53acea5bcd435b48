"""Running the site: its database, processes, limits and logs. docs/deploy.md is the manual."""
