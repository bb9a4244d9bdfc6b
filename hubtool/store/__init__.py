"""The memories, their ledger and their lifecycle."""
