"""The library: no HTTP, no queue and no torch."""
