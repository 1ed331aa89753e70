"""Assembled items and pictures of them, to learn from."""
