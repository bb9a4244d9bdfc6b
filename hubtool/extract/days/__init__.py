"""What a session did on a day: its topics and quotes."""
