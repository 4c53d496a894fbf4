"""The dialogs that move cards. All share one sync, backup, preview and undo step."""
