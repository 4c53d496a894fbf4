"""The `memaid` command."""
