"""What the words of each language signal."""
