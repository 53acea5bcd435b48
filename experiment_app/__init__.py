"""The Chaselab web platform: one Django app, which is also the project package."""
