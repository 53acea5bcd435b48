"""Stand-ins for Prolific and SONA, written from their documentation. Each is a loopback server."""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class StandIn:
    """Answers a browser's requests for `site`. A subclass's `page` gives a status and a body."""

    site = ""

    def __init__(self):
        self.study_url = ""
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                query = dict(parse_qsl(address.query))
                status, body = stand_in.page(self.headers["Signed-In-As"], address.path, query)
                self.send_response(status)
                self.send_header(*(("Location", body) if status == 302 else ("Content-Type", HTML)))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *details):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *failure):
        self.server.shutdown()
        self.server.server_close()

    def sign_in(self, page, person):
        """Send this browser's requests for the service here, and open its first page."""
        local = f"http://127.0.0.1:{self.server.server_port}"

        def forward(route):
            url = route.request.url.replace(self.site, local, 1)
            reply = route.fetch(url=url, headers={"Signed-In-As": person}, max_redirects=0)
            route.fulfill(response=reply)

        page.context.route(f"{self.site}/**", forward)
        page.goto(f"{self.site}/")


HTML = "text/html; charset=utf-8"
START = '<h1>Studies</h1><a href="/start">Start the study</a>'


class Prolific(StandIn):
    """It fills a fixed number of places, and a returned one reopens at once."""

    site = "https://app.prolific.com"
    CODES = {
        "completed": "C1DONE",
        "no_consent": "C2NOCONSENT",
        "failed_check": "C3CHECK",
        "incompatible": "C4DEVICE",
        "withdrawn": "C5WITHDREW",
    }

    def __init__(self, places):
        super().__init__()
        self.places, self.submissions = places, {}

    def completion_url(self, outcome):
        return f"{self.site}/submissions/complete?cc={self.CODES[outcome]}"

    def result(self, person):
        return self.submissions[person]["status"], self.submissions[person]["code"]

    def page(self, person, path, query):
        if path == "/":
            return 200, START
        if path == "/start":
            return self.start(person)
        submission = self.submissions[person]
        if path == "/submissions":
            return 200, '<h1>Submissions</h1><a href="/submissions/return">Return it</a>'
        if path == "/submissions/return":
            submission["status"] = "RETURNED"
        elif path == "/submissions/complete":
            # A code that is unknown, or has no action, leaves the submission to be reviewed.
            submission["code"] = code = query["cc"]
            asks_return = code in self.CODES.values() and code != self.CODES["completed"]
            submission["status"] = "RETURNED" if asks_return else "AWAITING REVIEW"
        else:
            return 404, "<h1>Not found</h1>"
        return 200, f"<h1>{submission['status']}</h1>"

    def start(self, person):
        if person not in self.submissions:
            if sum(one["status"] != "RETURNED" for one in self.submissions.values()) >= self.places:
                return 200, "<h1>No places left</h1>"
            self.submissions[person] = {"id": secrets.token_hex(12), "status": "ACTIVE", "code": ""}
        url = self.study_url.replace("{{%PROLIFIC_PID%}}", person).replace("{{%STUDY_ID%}}", "77")
        return 302, url.replace("{{%SESSION_ID%}}", self.submissions[person]["id"])


class Sona(StandIn):
    """It gives each sign-up a survey code, and grants credit for that code with the right token."""

    site = "https://school.sona-systems.com"
    STUDY = {"experiment_id": "123", "credit_token": "4e48f9b638a"}
    completion_url = (
        f"{site}/webstudy_credit.aspx?experiment_id=123&credit_token=4e48f9b638a&survey_code=XXXX"
    )

    def __init__(self):
        super().__init__()
        self.survey_codes, self.credited = {}, []

    def page(self, person, path, query):
        if path == "/":
            return 200, START
        if path == "/start":
            code = self.survey_codes.setdefault(person, str(30_000 + len(self.survey_codes)))
            return 302, self.study_url.replace("%SURVEY_CODE%", code)
        for student, code in self.survey_codes.items():
            if path == "/webstudy_credit.aspx" and query == self.STUDY | {"survey_code": code}:
                self.credited.append(student)
                return 200, "<h1>Credit granted</h1>"
        return 404, "<h1>No credit</h1>"
