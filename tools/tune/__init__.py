"""Searches the numbers of the interval rule, and writes its worked cases."""
