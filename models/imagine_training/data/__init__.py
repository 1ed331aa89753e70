"""Assembled items and pictures of them, to learn from.

An `Item` comes from the generator (`furniture`), from PartNet's boxes (`partnet`) or from a user's `folders`, and
`source` mixes the three. `pictures` draws it, and `examples` describes it for the networks. `fracture` stands apart:
it breaks objects for the fragment matcher.
"""
