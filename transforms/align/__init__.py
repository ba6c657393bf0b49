"""Sentence alignment: a dynamic programme that weighs meaning, length, numbers and time together."""
