from hubtool.triage.queue import listing as listing
