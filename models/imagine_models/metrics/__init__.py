"""Accuracy of an assembly against the true one."""
