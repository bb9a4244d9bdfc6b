from hubtool.recall.brief_facts import brief
from hubtool.recall.briefing import SMALLEST_BUDGET

__all__ = ["SMALLEST_BUDGET", "brief"]
