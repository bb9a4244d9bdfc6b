from hubtool.recall.brief_facts import waiting_proposals  # noqa: F401
