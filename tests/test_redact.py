"""Every secret here is made up, and put together from parts so that scanners pass over this file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtool.logs.redact import MASK, find_secrets, redact
from hubtool.markdown.escape import escape, plain

RANDOM = "q7Zk2Lm9Xw4Rt8Vb3Nc6Hd1Jf5Gs0PyAeUiO"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"
SECRETS = [
    ("use {} for now", f"ghp_{RANDOM}"),
    ('"line\\n{}"', f"ghp_{RANDOM}"),
    ("令牌{}不要提交", f"sk-ant-api03-{RANDOM}"),
    ("_{}_", "AKIA" + "Q7ZK2LM9XW4RT8VB"),
    ("{}", f"xoxb-1234-{RANDOM}"),
    ("{}", f"gsk_{RANDOM}"),
    ("/bot{}/send", f"123456789:AA{RANDOM[:33]}"),
    ("{} expired", f"eyJ{RANDOM}.{RANDOM}.{RANDOM}"),
    ("postgres://app:{}@db/shop", "s3cr@t"),
    ("https://example.com/f?sv=1&sig={}&x=1", RANDOM),
    ("Authorization: Bearer {}", RANDOM),
    ('"Authorization": "Basic {}"', RANDOM),
    ("curl -u ann:{} example.com", RANDOM),
    ("**Password:** {}", "tulip42"),
    ("the password is `{}`, I think", "tulip42"),
    ("密码是{}，别改", "tulip42"),
    ("login --password {} now", "tulip42"),
    ('{{\\"api_key\\": \\"{}\\"}}', RANDOM),
    ("api key:\n{}", RANDOM),
    ("export AWS_SECRET_ACCESS_KEY={}", f"{RANDOM}/x+"),
    ("{}\nand then", f"{PEM}\n{RANDOM}\n-----END RSA PRIVATE KEY-----"),
    ("{}\nand then", f"{PEM}\n{RANDOM}\n{RANDOM}"),
]


@pytest.mark.parametrize(("around", "secret"), SECRETS)
def test_a_secret_is_masked_and_the_rest_stays(around, secret):
    assert redact(around.format(secret)) == around.format(MASK)
    assert len(list(find_secrets(around.format(secret), sure=True))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b and 123e4567-e89b-12d3-a456-426614174000",
        'token = os.environ["X1"]; password: ${DB_PASSWORD}; api_key=<your-key-1>',
        '"token": "SHOP_API_TOKEN", GH_TOKEN=ghp_xxxxxxxx',
        "max_tokens: 100000, the token is expired, secret: ~/keys/v2.pem",
        'the token is "invalid" and if token == other1: pass',
        f"a file starts with {PEM} and has many lines",
        "the task-queue-worker-configuration-page uses bearer authentication",
    ],
)
def test_what_only_speaks_of_secrets_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("text", ["api-token: OAuth2-login first", 'secret: "tomatoes"', "ftp://me:password@host"])
def test_a_doubtful_value_is_masked_but_is_not_sure(text):
    assert MASK in redact(text)
    assert not list(find_secrets(text, sure=True))


PIECES = ["password", "token", "TOKEN", "Bearer", "is", "://", "ab1", "tulip42", RANDOM, "ghp_", PEM, "**", "\\n"]
said = st.lists(st.sampled_from([*PIECES, *"=:::  \n\"'`@<[(_*\\"]), max_size=9).map("".join)


@settings(max_examples=2000)
@given(said)
def test_redacted_text_holds_no_secret_however_it_is_stored(text):
    assert not list(find_secrets(redact(text), sure=True))
    assert not list(find_secrets(plain(escape(redact(text))), sure=True))


@pytest.mark.parametrize("unit", ["token=", "password: ", PEM, "://a:", "eyJ", "sk-", "bearer ", " ", "1"])
def test_a_long_paste_ends(unit):
    assert redact(f"{unit * (200_000 // len(unit))}\n\nthe end, ghp_{RANDOM}").endswith(f", {MASK}")
