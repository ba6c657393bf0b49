"""Recipes: which rows a model trains on, in which stages."""
