"""Meshes, cameras and the kernels that work on them."""
