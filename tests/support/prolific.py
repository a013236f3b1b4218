"""A stand-in for Prolific on loopback, written from its documentation and never compared with it.

`python -m tests.support.prolific` serves one for trying the pages by hand.
"""

import json
import re
import secrets
import threading
import time
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

TOKEN = "mock-token-of-a-researcher"
ADDRESS = "203.0.113.7"  # every worker's; reserved for documentation
FREE_A_PLACE = ("RETURNED", "TIMED-OUT", "REJECTED", "SCREENED OUT")
MOVES = {  # action: from, to
    "PUBLISH": (["UNPUBLISHED"], "ACTIVE"),
    "PAUSE": (["ACTIVE"], "PAUSED"),
    "START": (["PAUSED", "AWAITING REVIEW"], "ACTIVE"),
    "STOP": (["ACTIVE", "PAUSED"], None),
}
REQUIRED = (
    *("name", "description", "external_study_url", "prolific_id_option", "total_available_places"),
    *("estimated_completion_time", "reward", "completion_codes", "filters"),
)
FILTERS = {
    "first-language": {"19": "English", "25": "German"},
    "current-country-of-residence": {"0": "United Kingdom", "1": "United States"},
    **dict.fromkeys(["age", "approval_rate", "custom_blocklist", "previous_studies_blocklist"]),
}
ROUTES = []


class Rejection(Exception):
    """Its arguments are a status and a detail."""


def route(method, pattern):
    def register(handler):
        ROUTES.append((method, re.compile(pattern.replace("ID", "([^/]+)")), handler))
        return handler

    return register


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


def with_fees(cents):
    return cents + round(cents / 3)


class MockProlific:
    """Use it in a `with` block. Pages hold three rows at most, so that every list has several."""

    def __init__(self, port=0):
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.projects = [{"id": f"project{n}", "title": f"Project {n}"} for n in range(4)]
        self.balance, self.currency, self.stopped_status = 100_000, "GBP", "COMPLETED"
        self.calls, self.faults, self.in_transit = [], defaultdict(list), []
        self.pays_at_once = True
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", port), MockHandler)
        self.server.mock = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    # What tests and workers do

    def fail(self, part_of_path, *faults):
        """Meet the next such calls with a status, "silence", or "done, then " and one of those."""
        self.faults[part_of_path] += faults

    def count(self, part_of_path):
        return sum(part_of_path in call for call in self.calls)

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def enter(self, participant):
        """A worker takes a place in the newest study. Returns their link's parameters."""
        study, session = self.study, secrets.token_hex(12)
        assert study["status"] == "ACTIVE" and self._taken(study) < study["total_available_places"]
        self.submissions[session] = {
            **{"id": session, "participant_id": participant, "study": study["id"], "ip": ADDRESS},
            **{"status": "ACTIVE", "time_taken": None, "bonus_payments": []},
        }
        return {"PROLIFIC_PID": participant, "STUDY_ID": study["id"], "SESSION_ID": session}

    def end(self, entry, status="AWAITING REVIEW", seconds=60):
        submission = self.submissions[entry["SESSION_ID"]]
        submission |= {"status": status, "time_taken": seconds}
        study = self.studies[submission["study"]]
        active = any(each["status"] == "ACTIVE" for each in self._of(study["id"]))
        if self._taken(study) >= study["total_available_places"] and not active:
            study["status"] = "AWAITING REVIEW"

    def sign(self, entry, key="real", **changed):
        claims = {
            **{"iss": "https://www.prolific.com", "iat": time.time(), "exp": time.time() + 120},
            **{"aud": self.study["external_study_url"], "sub": entry["SESSION_ID"]},
            "prolific": entry | {"workspace_id": "lab"},
        }
        private = jwt.PyJWK(RSAAlgorithm.to_jwk(signing_key(key), as_dict=True))
        return jwt.encode(claims | changed, private, "RS256", {"kid": "one"})

    def deliver(self):
        """The bonuses that were accepted arrive."""
        while self.in_transit:
            session, cents = self.in_transit.pop()
            self.submissions[session]["bonus_payments"].append(cents)

    def bonuses(self):
        """Each payment in cents, by participant."""
        paid = self.submissions.values()
        return {s["participant_id"]: s["bonus_payments"] for s in paid if s["bonus_payments"]}

    def _of(self, study_id):
        return [each for each in self.submissions.values() if each["study"] == study_id]

    def _taken(self, study):
        return sum(each["status"] not in FREE_A_PLACE for each in self._of(study["id"]))

    def _page(self, rows, query, numbered=False):
        size = min(int(query.get("page_size" if numbered else "limit", 20)), 3)
        start = size * (int(query.get("page", 1)) - 1) if numbered else int(query.get("offset", 0))
        if start and start >= len(rows):
            raise Rejection(404, "Invalid page.")
        more = {"href": f"{self.url}/next" if start + size < len(rows) else None}
        page = rows[start : start + size]
        return {"results": page, "meta": {"count": len(rows)}, "_links": {"next": more}}

    # The API

    @route("GET", "users/me/")
    def me(self, sent):
        return {"id": "researcher"}

    @route("GET", "workspaces/")
    def list_workspaces(self, sent):
        return self._page([{"id": "lab", "title": "Language lab"}], sent)

    @route("GET", "workspaces/lab/projects/")
    def list_projects(self, sent):
        return self._page(self.projects, sent)

    @route("POST", "workspaces/lab/projects/")
    def make_project(self, sent):
        self.projects.append({"id": secrets.token_hex(12), "title": sent["title"]})
        return self.projects[-1]

    @route("GET", "workspaces/lab/balance/")
    def wallet(self, sent):
        return {"currency_code": self.currency, "available_balance": self.balance}

    @route("POST", "study-cost-calculator/")
    def calculate(self, sent):
        return {"total_cost": with_fees(sent["reward"] * sent["total_available_places"])}

    @route("GET", "filters/")
    def list_filters(self, sent):
        return {"results": [{"filter_id": key, "choices": ids} for key, ids in FILTERS.items()]}

    @route("POST", "studies/")
    def make_study(self, sent):
        if missing := [name for name in REQUIRED if sent.get(name, "") == ""]:
            raise Rejection(400, {name: ["This field is required."] for name in missing})
        codes = [each["code"] for each in sent["completion_codes"]]
        if len(set(codes)) < len(codes) or type(sent["reward"]) is not int:
            raise Rejection(400, "Codes must be unique, and the reward in cents.")
        if sent["project"] not in [project["id"] for project in self.projects]:
            raise Rejection(400, {"project": ["No such project."]})
        study = sent | {"id": secrets.token_hex(12), "status": "UNPUBLISHED"}
        return self.studies.setdefault(study["id"], study)

    @route("GET", "studies/ID/")
    def get_study(self, sent, id_):
        return self.studies[id_]

    @route("DELETE", "studies/ID/")
    def delete_study(self, sent, id_):
        if self.studies[id_]["status"] != "UNPUBLISHED":
            raise Rejection(400, "Only drafts can be deleted.")
        return self.studies.pop(id_)

    @route("PATCH", "studies/ID/")
    def change_study(self, sent, id_):
        study, places = self.studies[id_], sent["total_available_places"]
        if places < study["total_available_places"]:
            raise Rejection(400, {"total_available_places": ["It can only rise."]})
        if study["status"] in ("AWAITING REVIEW", "COMPLETED"):
            study["status"] = "ACTIVE"
        study["total_available_places"] = places
        return study

    @route("POST", "studies/ID/transition/")
    def move_study(self, sent, id_):
        study, (origins, status) = self.studies[id_], MOVES[sent["action"]]
        if study["status"] not in origins:
            raise Rejection(400, f"Cannot {sent['action']} a study that is {study['status']}.")
        study["status"] = status or self.stopped_status
        return study

    @route("POST", "studies/ID/demographic-export/")
    def demographics(self, sent, id_):
        lines = ["Submission id,Participant id,Status,IP address,Age,Sex,Language"]
        for each in self._of(id_):
            facts = (
                ["CONSENT_REVOKED"] * 3 if each["status"] == "RETURNED" else ["34", "Male", "Welsh"]
            )
            lines.append(
                ",".join([each["id"], each["participant_id"], each["status"], ADDRESS, *facts])
            )
        return "\n".join(lines)

    @route("GET", "submissions/")
    def list_submissions(self, sent):
        return self._page(self._of(sent["study"]), sent, numbered=True)

    @route("GET", "submissions/ID/")
    def get_submission(self, sent, id_):
        found = self.submissions[id_]
        same = {name: found[name] for name in ("id", "status", "bonus_payments")}
        return same | {"participant": found["participant_id"], "study_id": found["study"]}

    @route("POST", "submissions/bulk-approve/")
    def approve(self, sent):
        named = [self.submissions[id_] for id_ in sent["submission_ids"]]
        if any(each["status"] not in ("AWAITING REVIEW", "APPROVED") for each in named):
            raise Rejection(400, "A submission has not been completed.")
        for each in named:
            each["status"] = "APPROVED"
        return "The request to bulk approve has been made successfully."

    @route("POST", "submissions/bonus-payments/")
    def price_bonuses(self, sent):
        lines = [line.split(",") for line in sent["csv_bonuses"].splitlines()]
        if not {id_ for id_, _ in lines} <= {each["id"] for each in self._of(sent["study_id"])}:
            raise Rejection(400, "An id is not in the study.")
        batch = secrets.token_hex(12)
        self.batches[batch] = [(id_, int(Decimal(units) * 100)) for id_, units in lines]
        cents = sum(cents for _, cents in self.batches[batch])
        return {"id": batch, "amount": cents, "total_amount": with_fees(cents)}

    @route("POST", "bulk-bonus-payments/ID/pay/")
    def pay(self, sent, id_):
        """The same id pays again."""
        if with_fees(sum(cents for _, cents in self.batches[id_])) > self.balance:
            raise Rejection(400, "Insufficient funds.")
        self.in_transit += self.batches[id_]
        if self.pays_at_once:
            self.deliver()
        return "The request to pay has been accepted."

    @route("GET", r"/\.well-known/study/jwks\.json")
    def keys(self, sent):
        key = RSAAlgorithm.to_jwk(signing_key("real").public_key(), as_dict=True)
        return {"keys": [key | {"kid": "one", "alg": "RS256"}]}

    # Serving

    def answer(self, method, path, sent, authorization):
        """The status and body of the reply; the status is None for silence."""
        self.calls.append(f"{method} {path}")
        waiting = (faults for part, faults in self.faults.items() if part in path and faults)
        fault = str(next(waiting, [""]).pop(0))
        try:
            if authorization != f"Token {TOKEN}":
                raise Rejection(401, f"Invalid credentials: {authorization}")
            if not fault or fault.startswith("done"):
                body = self._call(method, path, sent)
            if fault.endswith("silence"):
                return None, ""
            if fault:
                raise Rejection(int(fault[-3:]), "Not just now.")
        except Rejection as rejection:
            return self._error(*rejection.args)
        return 202 if path.endswith("/pay/") else 200, body

    def _call(self, method, path, sent):
        for verb, pattern, handler in ROUTES:
            if verb == method and (match := pattern.fullmatch(path)):
                with suppress(KeyError):
                    return handler(self, sent, *match.groups())
        raise Rejection(404, "Not found.")

    def _error(self, status, detail):
        """The two documented shapes take turns, and a failing server sends a page."""
        if status >= 500:
            return status, "<html>Bad gateway</html>"
        if len(self.calls) % 2:
            return status, {"message": "Error", "detail": detail}
        return status, {"error": {"status": status, "title": "Error", "detail": detail}}


class MockHandler(BaseHTTPRequestHandler):
    def serve(self):
        mock, url = self.server.mock, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        sent = json.loads(body) if body else dict(parse_qsl(url.query))
        with mock.lock:
            path = url.path.removeprefix("/api/v1/")
            status, reply = mock.answer(self.command, path, sent, self.headers["Authorization"])
            content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        with suppress(OSError):
            if status is None:
                self.rfile.read(1)  # until the caller gives up
                return
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with MockProlific() as mock, suppress(KeyboardInterrupt):
        print(f"PHRASELAB_PROLIFIC_API={mock.url}\nThe token is {TOKEN}", flush=True)
        mock.closing.wait()
