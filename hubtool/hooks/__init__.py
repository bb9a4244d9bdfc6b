"""What the agent's client is told at its hooks. These run often, so they import little and never write to the hub."""
