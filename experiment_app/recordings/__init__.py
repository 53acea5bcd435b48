"""Uploaded trajectories, their stories and their tables."""
