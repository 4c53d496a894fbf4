"""The open profile: its session, its learning in the background, and what it tells a person."""
