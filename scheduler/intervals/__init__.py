"""From a network's output to four intervals, and from an interval to a due day."""
