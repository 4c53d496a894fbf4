"""What MemAid adds to the Browser."""
