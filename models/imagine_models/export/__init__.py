"""Writers for the tools that people use. Importing the package itself loads nothing heavy."""
