"""An admission webhook on loopback."""
import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dry_run import ADMISSION, POD_RULES
from population import named


class Review(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        body = json.dumps({**review, "response": {"uid": request["uid"], **self.server.decide(request["object"])}})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def patched(*operations):
    patch = base64.b64encode(json.dumps(operations).encode()).decode()
    return {"allowed": True, "patchType": "JSONPatch", "patch": patch}


def denied(message):
    return {"allowed": False, "status": {"code": 403, "message": message}}


class Webhook(ThreadingHTTPServer):
    """`decide` takes a pod and gives the response."""
    request_queue_size = 128

    def __init__(self, plane, decide):
        super().__init__(("127.0.0.1", 0), Review)
        self.decide, self.authority = decide, base64.b64encode(plane.ca.read_bytes()).decode()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(plane.serving.certificate, plane.serving.key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def mutating(self, ns):
        return named(ADMISSION, "MutatingWebhookConfiguration", ns, webhooks=[{
            "name": "hook.sandaudit.test", "rules": POD_RULES, "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": f"https://127.0.0.1:{self.server_port}", "caBundle": self.authority},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": ns}}}])
