PURGED_TURNS = "purged-turns.json"
