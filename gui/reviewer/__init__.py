"""What MemAid does in the reviewer."""
