"""What MemAid adds to Anki's own web pages."""
