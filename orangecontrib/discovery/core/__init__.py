"""What the methods share, a module each."""
