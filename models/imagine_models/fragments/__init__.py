"""Which broken pieces fit together, and how."""
