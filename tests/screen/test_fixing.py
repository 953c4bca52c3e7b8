"""From the list to a patch on disk."""
import re

import pytest

from scenery import deployment, write

FILE = "fix-research-deploy-code-runner.patch"


@pytest.fixture
def terminal(screen):
    opened = screen("--demo")
    opened.enter("/code-runner")
    return opened


def printed(sandaudit, *flags):
    return sandaudit.run("fix", "deploy/code-runner", "--demo", *flags).stdout


def test_from_the_list_to_an_exported_patch(terminal, sandaudit, tmp_path):
    terminal.press("Enter")
    terminal.enter("/runtime-class")
    terminal.press("Enter")
    terminal.shows("✗ fail", "Evidence", "runtimeClassName", "Why it matters")
    terminal.press("f")
    before, after = re.search(r"(\d+ [A-F]) → (\d+ [A-F])", terminal.shows("changes up to test-first")).groups()
    terminal.press("x")
    terminal.shows("export to: " + FILE)
    terminal.press("Enter")
    terminal.shows("wrote " + FILE)

    patch = (tmp_path / FILE).read_text()
    assert patch == printed(sandaudit)
    assert "runtimeClassName: gvisor" in patch
    assert re.search(f"{before}.*{after}", patch) and int(before[:-2]) < int(after[:-2])


def test_the_change_comes_first_and_its_risks_on_request(terminal):
    terminal.press("f")
    terminal.shows("kind: Deployment", "for what may break", without="Risk:")
    terminal.press("r")
    terminal.shows("Risk:")


def test_a_workload_with_nothing_to_change_exports_nothing(screen):
    terminal = screen("--demo", "-n", "exec")
    terminal.press("x")
    terminal.shows("No changes", "there is no change to export")


def test_what_is_exported_is_the_form_and_class_on_screen(terminal, sandaudit, tmp_path):
    terminal.press("f", "d", "a")
    terminal.shows("changes up to aggressive", "diff for")
    terminal.press("x", "C-u")
    terminal.enter("bold.diff")
    terminal.shows("wrote bold.diff")
    assert (tmp_path / "bold.diff").read_text() == printed(sandaudit, "-o", "diff", "--up-to", "aggressive")


def test_a_file_is_replaced_only_after_a_yes(terminal, sandaudit, tmp_path):
    (tmp_path / FILE).write_text("mine")
    for answer, outcome, content in [("Enter", "nothing was written", "mine"), ("y", "wrote", printed(sandaudit))]:
        terminal.press("x")
        terminal.shows("export to: ", "changes up to")
        terminal.press("Enter")
        terminal.shows("replace it?")
        terminal.press(answer)
        terminal.shows(outcome)
        assert (tmp_path / FILE).read_text() == content


def test_a_declined_or_failed_export_leaves_nothing(terminal, tmp_path):
    terminal.press("x")
    terminal.shows("export to: ")
    terminal.press("Escape")
    terminal.shows("nothing was written")
    terminal.press("x", "C-u")
    terminal.enter("missing/out.patch")
    terminal.shows("not written: missing/out.patch")
    assert list(tmp_path.iterdir()) == []


def test_a_workload_cannot_choose_where_its_patch_goes(screen, tmp_path):
    write(tmp_path / "lab.json", deployment("../../x y"))
    terminal = screen("-f", "lab.json")
    terminal.press("x")
    terminal.shows("export to: fix-lab-deploy-______x_y.patch")
