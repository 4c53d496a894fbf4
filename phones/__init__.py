"""The script that schedules on devices without add-ons, and the file that carries it."""
