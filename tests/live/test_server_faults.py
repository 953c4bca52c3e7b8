"""Answers that go wrong. Whatever was not read whole is unseen, never empty or short."""
import json
import time

import pytest

from relay import status

POLICIES = "/apis/networking.k8s.io/v1/networkpolicies"
EMPTY = {"kind": "NetworkPolicyList", "metadata": {}, "items": []}
PAGE = b"<html><body>Sign in to continue</body></html>"
HTML = {"Content-Type": "text/html"}


def answering(code, body=None, headers=None):
    return lambda exchange: exchange.reply(code, status(code, "as ordered") if body is None else body, headers)


def cut(exchange):
    body = exchange.ask_server().read()
    exchange.reply(200, body[:len(body) // 2], length=len(body))
    exchange.close_connection = True


def cut_with_a_fitting_length(exchange):
    exchange.reply(200, exchange.ask_server().read().rstrip()[:-1])


def hang_up(exchange):
    exchange.close_connection = True


def stall_in_the_body(exchange):
    exchange.reply(200, b'{"items":[', length=1000)
    exchange.stall()


def one_a_page(exchange):
    exchange.forward(**{"limit": 1} if "limit" in exchange.asked.query else {})


def continuing(request):
    return "continue" in request.query


def assert_unseen(report, cause):
    assert report["gaps"] == {"NetworkPolicy"} and report["kinds"]["NetworkPolicy"]["state"] == "unseen"
    (problem,) = report["problems"]
    assert "networkpolicies" in problem["message"] and cause in problem["message"]
    assert report["verdicts"]["guarded/task"]["runtime-class"] == "pass"
    for name in ("guarded/task", "careless/runner"):
        assert report["verdicts"][name]["egress-default-deny"] == "unknown"


def assert_whole(report):
    assert report["gaps"] == set()
    for name in ("guarded/task", "leaky/task"):
        assert report["verdicts"][name]["ingress-default-deny"] != "fail"
    assert report["verdicts"]["guarded/task"]["egress-default-deny"] == "pass"


@pytest.mark.parametrize("fault, cause", [
    pytest.param(answering(500), "HTTP 500: as ordered", id="500"),
    pytest.param(answering(404), "HTTP 404", id="404"),
    pytest.param(answering(410), "HTTP 410", id="410"),
    pytest.param(answering(429, headers={"Retry-After": 3600}), "HTTP 429", id="429 for an hour"),
    pytest.param(answering(502, PAGE, HTML), "HTTP 502", id="HTML error"),
    pytest.param(answering(200, PAGE, HTML), "not whole JSON", id="HTML as a success"),
    pytest.param(answering(200, b""), "not whole JSON", id="empty"),
    pytest.param(answering(200, b"not gzip", {"Content-Encoding": "gzip"}), "", id="bad gzip"),
    pytest.param(answering(200, {}), "not a list", id="empty map"),
    pytest.param(answering(200, status(500)), "not a list", id="Status as a success"),
    pytest.param(answering(200, {**EMPTY, "items": [7]}), "not an object", id="bad item"),
    pytest.param(answering(200, {**EMPTY, "metadata": {"continue": "again"}}), "same page", id="endless"),
    pytest.param(lambda exchange: exchange.reply(200, exchange.server.plane.request("GET", "/api/v1/services")[1]),
                 "not a list", id="list of another kind"),
    pytest.param(cut, "cut off", id="cut"),
    pytest.param(cut_with_a_fitting_length, "not whole JSON", id="cut with a fitting length"),
    pytest.param(hang_up, "cut off", id="hang-up"),
])
def test_a_bad_answer_leaves_its_kind_unseen_and_the_rest_audited(relay, relayed, scan, fault, cause):
    relay.inject(POLICIES, fault)
    report = scan(relayed, status=2)
    assert_unseen(report, cause)
    assert "Sign in" not in json.dumps(report["problems"])


@pytest.mark.parametrize("fault", [lambda exchange: exchange.stall(), stall_in_the_body],
                         ids=["at once", "in the body"])
def test_a_stall_ends_at_the_request_timeout(relay, relayed, scan, fault):
    relay.inject(POLICIES, fault)
    assert_unseen(scan(relayed, "--request-timeout", "4s", status=2), "did not answer in time")


@pytest.mark.parametrize("fault", [
    pytest.param(answering(429, headers={"Retry-After": 1}), id="429"),
    pytest.param(answering(429), id="429 without a time"),
    pytest.param(answering(503, headers={"Retry-After": 1}), id="503"),
    pytest.param(cut, id="cut"),
])
def test_a_passing_fault_is_outlasted(relay, relayed, scan, fault):
    relay.inject(POLICIES, fault, times=2)
    assert_whole(scan(relayed))
    assert len(relay.lists(POLICIES)) == 3


def test_no_request_comes_before_the_server_is_ready_for_it(relay, relayed, scan):
    def be_busy(exchange):
        ready_at.append(time.monotonic() + 1)
        exchange.reply(429, status(429), {"Retry-After": 1})

    ready_at = []
    relay.inject(POLICIES, be_busy, times=1)
    relay.inject(POLICIES, answering(500), when=lambda request: time.monotonic() < ready_at[0] - 0.01)
    assert_whole(scan(relayed))


def test_short_pages_are_followed_to_the_end(plane, relay, relayed, scan):
    relay.inject(POLICIES, one_a_page)
    assert_whole(scan(relayed))
    assert len(relay.lists(POLICIES)) == len(plane.items(POLICIES)) > 1


@pytest.mark.parametrize("fault, cause", [(answering(500), "HTTP 500"), (cut, "cut off")], ids=["500", "cut"])
def test_a_list_that_breaks_on_a_later_page_is_not_short(relay, relayed, scan, fault, cause):
    relay.inject(POLICIES, fault, when=continuing)
    relay.inject(POLICIES, one_a_page)
    assert_unseen(scan(relayed, status=2), cause)


@pytest.mark.parametrize("times, limits", [(1, ["500", "500"]), (-1, ["500", "500", None])], ids=["once", "always"])
def test_an_expired_continue_starts_the_list_again(relay, relayed, scan, times, limits):
    relay.inject(POLICIES, answering(410, {**status(410), "metadata": {"continue": "inconsistent"}}), times, continuing)
    relay.inject(POLICIES, one_a_page)
    assert_whole(scan(relayed))
    assert [request.query.get("limit") for request in relay.lists(POLICIES) if not continuing(request)] == limits
    assert "inconsistent" not in [request.query.get("continue") for request in relay.lists(POLICIES)]


def test_a_redirect_is_not_followed(relay, relayed, start_relay, scan):
    elsewhere = start_relay()
    relay.inject(POLICIES, answering(307, headers={"Location": elsewhere.url + POLICIES}))
    assert_unseen(scan(relayed, status=2), "redirects are not followed")
    assert elsewhere.requests == []


def test_a_token_that_the_server_echoes_is_not_shown(plane, sandaudit, relay, relayed):
    relay.inject(POLICIES, lambda exchange: exchange.reply(500, status(500, exchange.headers["Authorization"])))
    done = sandaudit.run("scan", "-o", "json", "--kubeconfig", relayed, status=2)
    assert "HTTP 500" in done.stderr and plane.tokens["auditor"] not in done.stdout + done.stderr


def test_a_message_cannot_steer_the_terminal(sandaudit, relay, relayed):
    relay.inject(POLICIES, answering(500, status(500, "before\x1b[2Jafter")))
    done = sandaudit.run("scan", "--kubeconfig", relayed, status=2)
    assert "after" in done.stderr and "\x1b" not in done.stdout + done.stderr


def test_a_login_page_in_place_of_the_whole_server(relay, relayed, refusal):
    relay.choose = lambda request: answering(200, PAGE, HTML)
    assert "not whole JSON" in refusal(relayed)
