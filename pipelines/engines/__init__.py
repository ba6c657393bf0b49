"""Engines run the three kinds of step, and hold no corpus logic."""
