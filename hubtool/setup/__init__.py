"""Installing hubtool on a machine: agent hooks, the schedule, and their health."""
