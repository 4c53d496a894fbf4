"""The one simulator, and the forecast and the preview that run on it."""
