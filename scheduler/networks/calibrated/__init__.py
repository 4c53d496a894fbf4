"""The default network: it draws a forgetting curve for each card."""
