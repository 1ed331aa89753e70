"""Scoring models on assembled items. Nothing here needs torch."""
