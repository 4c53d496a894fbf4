"""Pre-trains the shipped networks."""
