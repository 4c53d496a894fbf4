"""The dialogs that move cards or choose them for study."""
