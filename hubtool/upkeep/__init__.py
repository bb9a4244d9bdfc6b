"""Work by time of day: digests, the lifecycle pass and the provenance check."""
