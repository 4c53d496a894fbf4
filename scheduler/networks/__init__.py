"""The classic and the calibrated network, their optimiser and their file."""
