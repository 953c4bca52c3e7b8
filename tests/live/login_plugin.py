"""A kubeconfig exec plugin that plays a script, and writes down how it was called."""
import json
import sys

VERSION = "client.authentication.k8s.io/v1"
PROGRAM = f"""#!{sys.executable}
import json, os, sys
from pathlib import Path
folder = Path(__file__).parent
statuses = json.loads((folder / "statuses").read_text())
with open(folder / "calls", "a+") as calls:
    calls.seek(0)
    status = statuses[min(len(calls.readlines()), len(statuses) - 1)]
    print(json.dumps({{"pid": os.getpid(), "arguments": sys.argv[1:], "environment": dict(os.environ)}}), file=calls)
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
if status == "ask":
    print("Token, please:", file=sys.stderr)
    status = {{"token": input()}}
print(json.dumps({{"kind": "ExecCredential", "apiVersion": info["apiVersion"], "status": status}}))
"""


class LoginPlugin:
    def __init__(self, folder, *statuses, **settings):
        """Each call answers with the next status, and the last is repeated. "ask" reads a token from the terminal."""
        self.folder = folder
        (folder / "statuses").write_text(json.dumps(statuses))
        (folder / "calls").touch()
        (folder / "login").write_text(PROGRAM)
        (folder / "login").chmod(0o755)
        self.user = {"exec": {"apiVersion": VERSION, "command": "./login", "interactiveMode": "IfAvailable",
                              **settings}}

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]
