from hubtool.hooks.notice import CLIPS, OPEN_CLIP  # noqa: F401
