"""A snapshot of a real cluster gives the verdicts of that cluster, whatever its taker was allowed to read."""
import pytest

from population import SECRET_VALUE


@pytest.mark.parametrize("user, flags", [("auditor", ()), ("strict-auditor", ("--profile", "strict")),
                                         ("tenant", ("-n", "guarded"))])
def test_a_snapshot_gives_the_live_verdicts(sandaudit, config, scan, user, flags):
    path = config(user)
    taken = sandaudit.run("snapshot", *flags, env={"KUBECONFIG": path}).stdout
    live, stored = scan(path, *flags), sandaudit.scan("-f", "-", *flags, stdin=taken)
    assert live["verdicts"] and sandaudit.verdicts(stored) == live["verdicts"]
    assert stored["coverage"] == live["coverage"] and bool(live["gaps"]) == (user == "tenant")
    assert SECRET_VALUE not in taken
