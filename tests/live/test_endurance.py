"""A watch that runs for long."""
import json
from queue import SimpleQueue

from population import SANDBOX, careless_template, named

PODS = "/api/v1/pods"
ROUNDS, EVENTS, ALIVE = 2, 5000, 20
# Less than a pointer for each event.
SLACK_BYTES = 64 * 1024


def event(kind, number, edition=0):
    """No two pods share a name, a label, a node or a spec, so nothing that is kept by them can hide."""
    mark = f"{number:05}-{edition}"
    spec = {**careless_template("churn")["spec"], "nodeName": f"node-{mark}", "hostname": f"host-{mark}"}
    pod = named("v1", "Pod", f"churn-{number:05}", "careless", {**SANDBOX, "mark": mark}, spec=spec)
    pod["metadata"].update(uid=f"uid-{number:05}", resourceVersion=f"1{number:05}{edition}")
    return json.dumps({"type": kind, "object": pod}).encode() + b"\n"


def test_the_heap_stays_flat_through_ten_thousand_events(relay, relayed, follow):
    """The relay makes up the events: the real server would take minutes."""
    def send(events, last, edition):
        batches.put(b"".join([*events, event("MODIFIED", last, edition)]))
        name, mark = f"Pod careless/churn-{last:05}", f"{last:05}-{edition}"
        return watch.until(lambda state: state["objects"].get(name, {}).get("mark") == mark)

    def churn(first, count):
        """Replaces pods, with four events for each. Returns a later state, when the replaced ones can have gone."""
        send((line for number in range(first, first + count)
              for line in (event("ADDED", number), event("MODIFIED", number, 1), event("MODIFIED", number, 2),
                           event("DELETED", number - ALIVE))), first + count - 1, 3)
        return send([], first + count - 1, 4)

    batches = SimpleQueue()
    relay.inject(PODS, lambda exchange: exchange.stream(iter(batches.get, None)), times=1,
                 when=lambda request: request.is_watch)
    watch = follow(relayed, "audit")
    workloads = watch.until_current()["workloads"]
    pods = EVENTS // 4
    try:
        states = [churn(ALIVE + number * pods, pods) for number in range(ROUNDS + 1)]
    finally:
        batches.put(None)
    assert {state["workloads"] for state in states} == {workloads + ALIVE}
    heaps = [state["heap"] for state in states]
    assert heaps[0] > SLACK_BYTES and heaps[-1] - heaps[0] < SLACK_BYTES, heaps
    assert len(relay.lists(PODS)) == 1
