"""Where the hub is, and a draft of its notes: their lines, blocks and days."""
