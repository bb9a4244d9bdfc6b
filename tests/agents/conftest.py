"""`init` runs here too, so no test may reach a real scheduler."""

from tests.setup.conftest import schedulers

__all__ = ["schedulers"]
