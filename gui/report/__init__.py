"""The windows that show the report and explain a card."""
