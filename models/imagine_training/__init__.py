"""Making, exporting and scoring the models."""
