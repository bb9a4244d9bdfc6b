"""The earlier name of `update.refresh_index`, until the transaction no longer calls it."""

from hubtool.index.update import refresh_index as refresh_index
