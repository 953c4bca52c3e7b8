"""A key that is given twice must not widen a waiver unnoticed."""
import pytest

WAIVER = "version: 1\nwaivers:\n- check: seccomp\n  scope: {name: a}\n  reason: r\n  author: a\n  expires: 2030-01-31\n"


@pytest.mark.parametrize("text, fault", [
    (WAIVER + "  expires: 2099-01-31\n", ':8: "expires" is given twice'),
    (WAIVER.replace("name: a", "name: a, name: '*'"), ':4: "name" is given twice')])
def test_it_stops_the_run_at_any_depth(sandaudit, tmp_path, text, fault):
    (tmp_path / "review.yaml").write_text(text)
    assert fault in sandaudit.run("scan", "--demo", "--review", tmp_path / "review.yaml", status=2).stderr
