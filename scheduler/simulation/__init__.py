"""The one simulator, and the forecast, the switch and the preview that run on it."""
