"""One reader for each format: `read(data, source) -> Model`. A `ValueError` says what is wrong with the file."""
