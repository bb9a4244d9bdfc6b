"""hubtool keeps a markdown memory hub true to what was said in coding sessions."""

__version__ = "0.2.0"
