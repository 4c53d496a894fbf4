"""The trainer, the samples that it learns from, and a profile's files."""
