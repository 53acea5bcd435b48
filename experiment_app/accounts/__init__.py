"""Signing in, teams, roles and API tokens."""
