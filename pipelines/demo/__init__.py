"""The page and the JSON API of `edu-corpus serve`."""
