"""Posing parts from one picture."""
