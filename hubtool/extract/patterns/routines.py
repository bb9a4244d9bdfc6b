from hubtool.extract.patterns.keys import routine_key, routines

__all__ = ["is_standing", "routine_key", "routines"]


def is_standing(key: str) -> bool | None:
    return not routines()[key].errand if key in routines() else None
