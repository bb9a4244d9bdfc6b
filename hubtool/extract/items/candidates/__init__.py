"""Step one: every statement that is the person's own, with short replies resolved."""
