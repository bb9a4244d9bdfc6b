"""Plain statements that each give one item, and ways to look at the result."""

import re

from tests.support.cli import tree

DECISION = "We decided to use SQLite instead of Postgres because we have one writer."
PREFERENCE = "Never push to main without asking me."
TODO = "Remind me to rotate the payment key tomorrow."

_SUBJECTS = "invoices coupons refunds parcels reviews vouchers carts receipts tariffs banners wishlists baskets".split()
_STORES = "Redis Kafka Nginx Celery Grafana Vault Consul Envoy Minio Solr Caddy Loki".split()


def decision(number):
    """One of many decisions that have nothing to do with each other."""
    subject, store = _SUBJECTS[number % 12], _STORES[number % 12]
    suffix = "" if number < 12 else f"{number}"
    return f"We decided to use {store}{suffix} for the {subject}{suffix}."


def markdown(hub):
    return {name: content.decode("utf-8", "replace") for name, content in tree(hub).items() if name.endswith(".md")}


def all_text(hub):
    return "".join(markdown(hub).values())


def ids(text):
    return re.findall(r"(?<!\\)\^([a-rt-z]-[0-9a-z]{6})\b", text)


def line_with(text, words):
    (line,) = [line for line in text.splitlines() if words in line and ids(line)]
    return line


def section(text, title):
    return re.search(rf"^## {re.escape(title)}.*?(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)[0]
