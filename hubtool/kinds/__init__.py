"""One module for each kind of memory: how it is found, learnt, shown and told. Each has a `KIND`."""
