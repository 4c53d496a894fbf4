"""Hooks and dialogs. Call everything here from the main thread, unless it says otherwise."""
