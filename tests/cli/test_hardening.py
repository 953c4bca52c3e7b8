"""What the optimised program's own headers say of its defences."""
import platform
import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def read(sandaudit):
    subprocess.run([sandaudit.root / "dev", "build"], check=True)

    def output(*command):
        return subprocess.run([*command, sandaudit.root / "build" / "sandaudit"], check=True, capture_output=True,
                              text=True).stdout

    return output


def test_it_loads_anywhere_with_its_tables_read_only_and_its_stack_not_executable(read):
    headers = read("readelf", "--wide", "--program-headers", "--dynamic")
    assert re.search(r"\(FLAGS_1\).* NOW PIE", headers) and "GNU_RELRO" in headers and "TEXTREL" not in headers
    assert re.search(r"GNU_STACK .* RW  0x", headers)


def test_it_checks_its_stack_and_its_buffers(read):
    symbols = read("readelf", "--wide", "--dyn-syms")
    assert "__stack_chk_fail" in symbols and "__vsnprintf_chk" in symbols


def test_it_marks_the_targets_of_indirect_calls_and_probes_large_frames(read):
    """The C library's start files bring a few marks of their own. On ARM only frames above 64 KiB are probed."""
    code = read("objdump", "--disassemble", "--no-show-raw-insn")
    if platform.machine() == "x86_64":
        assert code.count("endbr64") > 100 and re.search(r"sub +\$0x1000,%rsp\n.*(orq|movq) +\$0x0,\(%rsp\)", code)
    else:
        assert code.count("paciasp") > 100
