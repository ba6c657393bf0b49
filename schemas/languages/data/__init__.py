"""One TOML file for each language, named by its code. The word lists are model-made: no speaker has checked them."""
