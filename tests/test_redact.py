"""Every secret here is made up, and put together from parts so that scanners pass over this file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtool.agents.redact import MASK, admit, find_secrets, redact
from hubtool.markdown.escape import escape, plain
from tests.agents.secret_forms import FORMS, PEM, RANDOM


@pytest.mark.parametrize(("around", "secret"), FORMS)
def test_a_secret_is_masked_and_the_rest_stays(around, secret):
    assert redact(around.format(secret)) == around.format(MASK)
    assert redact(around.format(MASK)) == around.format(MASK)


def test_text_from_elsewhere_loses_its_control_codes_and_secrets():
    assert admit("\x1b[2Jcafe\u0301 \ud83c DB_PASS=tulip42") == f"\ufffd[2Jcafé \ufffd DB_PASS={MASK}"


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
        "the password is wrong, the password is hashed with bcrypt, and the password field is empty",
        "def login(password: str, token=None): return check(password=password, salt=os.urandom(16))",
        "--- PASS: TestLogin2 (0.01s), PWD=/home/dev/shop2, bypass=always1, Pass to the view as `@State1`",
        "mysql -u root -p shop; mkdir -p build2; docker run -p 8080:80 app; ssh -p 2222 host",
        "https://example.com:8443/users/@ann and git@example.com:ann/shop.git",
        "Fixed the token refresh (`a1b2c3d`); the password (`DB_PASSWORD`) is read as `utf-16le` and hashed (`sha256`)",
        "the secret (`db-credentials`), the password field (`email`), the password (optional), the key (`user_id2`)",
        "the password was changed to `null` in `auth/v2/reset.py`, and the token is checked by `verify2fa()`",
        "run vault login first; vault login succeeded; vault login $TOKEN; docker login -u builder42 registry2",
        '{"login":"builder42","node_id":"MDQ6VXNlcjEyMzQ1Njc4"}',
        "a password-auth `shop-app-redis`, the password column `secret`, and a password check in `signup`",
        "PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=/run/secrets/db primary key: user_id2",
    ],
)
def test_what_only_speaks_of_secrets_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("text", ["api-token: OAuth2-login first", 'secret: "tomatoes"', "ftp://me:password@host"])
def test_a_doubtful_value_is_masked_but_is_not_sure(text):
    assert MASK in redact(text)
    assert not list(find_secrets(text, sure=True))


PIECES = [
    "password",
    "token",
    "TOKEN",
    "Bearer",
    "is",
    "://",
    "ab1",
    "tulip42",
    "DB_PASS",
    "&",
    RANDOM,
    "ghp_",
    PEM,
    "**",
    "\\n",
]
said = st.lists(st.sampled_from([*PIECES, *"=:::  \n\"'`@<[(_*\\"]), max_size=9).map("".join)


@settings(max_examples=500)
@given(said)
def test_redacted_text_holds_no_secret_however_it_is_stored(text):
    assert not list(find_secrets(redact(text), sure=True))
    assert not list(find_secrets(plain(escape(redact(text))), sure=True))


@pytest.mark.parametrize(
    "unit", ["token=", "password: ", PEM, "://a:", "eyJ", "sk-", "hf_", "mysql ", "bearer ", " ", "1", "密码"]
)
def test_a_long_paste_ends(unit):
    assert redact(f"{unit * (50_000 // len(unit))}\n\nthe end, ghp_{RANDOM}").endswith(f", {MASK}")
