"""A throwaway certificate authority."""
import subprocess
from dataclasses import dataclass
from pathlib import Path

KEY_TYPES = {"ec": ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], "rsa": ["rsa:2048"]}


@dataclass
class KeyPair:
    certificate: Path
    key: Path


def create_pair(stem: Path, subject: str, key_type: str, *options: str | Path) -> KeyPair:
    pair = KeyPair(Path(f"{stem}.crt"), Path(f"{stem}.key"))
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", *KEY_TYPES[key_type],
                    "-subj", subject, "-keyout", pair.key, "-out", pair.certificate, *options],
                   check=True, capture_output=True)
    return pair


class Authority:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.root = create_pair(folder / name, f"/CN={name}", "ec")

    def issue(self, name: str, key_type: str = "ec", hosts: str | None = None) -> KeyPair:
        """`hosts` is a subjectAltName, for a server."""
        return create_pair(self.folder / f"{name}-{key_type}", f"/CN={name}", key_type,
                           "-CA", self.root.certificate, "-CAkey", self.root.key,
                           "-addext", "basicConstraints=CA:FALSE",
                           *(["-addext", f"subjectAltName={hosts}"] if hosts else []))
