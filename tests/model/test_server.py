"""`--model NAME --model-url URL`, with a stand-in server on loopback."""

import json
import re
import sys

import pytest

from tests.model.stand_in import completion


def test_one_call_with_exactly_the_digest(cli, day, server, digest):
    shown = digest()

    report = cli.consolidate(*server.flags)

    (request,) = server.requests
    assert (request["model"], request["messages"]) == ("tiny", [{"role": "user", "content": shown["prompt"]}])
    assert request["response_format"]["json_schema"]["schema"] == shown["schema"]
    assert request["max_tokens"] == 8000
    assert [report["model"][key] for key in ("input_tokens", "output_tokens", "cost_usd")] == [900, 70, None]
    assert day.item["text"] in [item["text"] for item in report["items"]]


def test_a_key_goes_only_to_the_server_that_it_is_for(cli, server, configure_model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-program")
    monkeypatch.setenv("MY_KEY", "for-this-server")
    configure_model(name="tiny", url=server.url, api_key_env="MY_KEY")

    cli.consolidate("--since", "today")
    cli.consolidate("--since", "today", "--model-url", f"{server.url}/other")

    assert [headers["Authorization"] for headers in server.headers] == ["Bearer for-this-server", "Bearer none"]


def test_settings_for_openai_go_to_no_other_server(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private-1\nAuthorization: Bearer private-2")
    monkeypatch.setenv("OPENAI_ORG_ID", "private-3")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-4")

    cli.consolidate(*server.flags)

    (headers,) = server.headers
    assert "private" not in str(headers)


def test_a_server_that_refuses_max_tokens_gets_the_newer_name(cli, server):
    refusal = {"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}
    server.reply = lambda request: (400, refusal) if "max_tokens" in request else (200, server.body)

    assert cli.consolidate(*server.flags)["model"]["items"] == 1
    assert server.requests[-1]["max_completion_tokens"] == 8000


def test_no_enum_holds_an_empty_string(day, digest):
    enums = re.findall(r'"enum": (\[.*?])', json.dumps(digest()["schema"]))

    assert len(enums) == 3
    assert all(all(json.loads(enum)) for enum in enums)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (429, {"error": {"message": "Rate limit reached"}}, "Rate limit reached"),
        (401, {"error": {"message": "Bad key"}}, "401"),
        (500, "broken", "500"),
        (200, completion('{"items": []}', "length"), "cut off"),
        (200, completion("Sure! Here are my thoughts."), "not the JSON"),
        (200, completion(None), "empty"),
        (200, {"choices": []}, "not a chat completion"),
        (200, "<html>", "not a chat completion"),
    ],
)
def test_a_failure_gives_the_offline_result_and_no_retry(server, falls_back, status, body, cause):
    server.status, server.body = status, body

    falls_back(cause, *server.flags)

    assert len(server.requests) == 1


def test_a_server_that_trickles_meets_the_timeout(server, falls_back, configure_model):
    configure_model(timeout_seconds=0.5)
    server.trickles = True

    falls_back("no answer within 0.5 seconds", *server.flags)


def test_a_server_that_has_stopped(server, falls_back):
    server.shutdown()
    server.server_close()

    falls_back("could not reach", *server.flags)


def test_the_extra_is_not_installed(server, falls_back, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)

    falls_back("pip install 'openai", *server.flags)


def test_a_config_that_lacks_the_address_or_the_key(server, falls_back, configure_model):
    configure_model(name="tiny")
    falls_back("url under [model]")
    configure_model(name="tiny", url=server.url, api_key_env="UNSET_KEY")
    falls_back("UNSET_KEY", "--since", "today")

    assert server.requests == []
