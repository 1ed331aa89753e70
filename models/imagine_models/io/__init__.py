"""Readers for the files that people have. Importing the package itself loads nothing heavy."""
