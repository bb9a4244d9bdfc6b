"""Where the hub is, the files that hubtool keeps in it, and the transaction that writes them."""
