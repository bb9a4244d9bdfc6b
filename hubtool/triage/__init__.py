"""The person's review of proposals, and carrying out what they choose."""
