from hubtool.triage.queue import parse_scope as parse_scope
