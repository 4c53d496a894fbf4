"""What the other groups build on. Start-up imports some of it, which must need no numpy."""
