"""A multilingual sentence encoder, such as LaBSE, as one scorer for the aligner, the pairing and the filter."""
