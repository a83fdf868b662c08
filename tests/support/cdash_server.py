"""A stand-in for CDash on the loopback interface, which is stricter than CDash itself.

    server = Server(self)                      # in a harness.Case
    self.tare("submit", "--url", server.url, code=0)
    server.names, server.xml("Test.xml"), server.tests(), server.builds

It keeps builds as CDash 5.3's handlers do: a file is added to an unfinished build, and replaces a
finished one, whose id the answer still has. A breach of the protocol fails the test when it ends.
So does a value that is too wide for its column in pgsql-schema.sql, and a file that CDash's schemas
refuse; they are read from the folder `shared`, and without it that check is left out, unless CI is
set.
"""

import base64
import hashlib
import http.server
import io
import itertools
import json
import os
import re
import ssl
import subprocess
import tarfile
import threading
import urllib.parse
import xml.etree.ElementTree as ElementTree
import zlib

from harness import ROOT

SCHEMAS = ROOT.parent / "shared/cdash/schemas"
ORDER = "Update Configure Build Test Coverage CoverageLog DynamicAnalysis Notes Upload Done".split()
# CDash takes a file for the first of these whose element it finds.
SEARCH = "Update Build Configure Testing CoverageLog Coverage Notes DynamicAnalysis Upload Done"

ACCEPTED = '<cdash version="5.3">\n <status>OK</status>\n <buildId>42</buildId>\n</cdash>\n'
DATABASE_DOWN = "<cdash><status>OK</status><message>Database is unavailable.</message></cdash>"
STATUS_ERROR = "<cdash><status>ERROR</status><message>Checksum failed</message></cdash>"
LOGIN_PAGE = "<!DOCTYPE html>\n<html><head><title>Sign in</title></head><form></form></html>"
SILENCE = "never answer"
HANG_UP = "close the connection"
LOSE_ANSWER = "take the file, and close the connection"

# In bytes, since CDash cuts some of them by bytes, even inside a character.
WIDTHS = {
    255: "Name Path Label SourceFile Author Email Updated/FullName Site BuildName BuildStamp @Name "
    "@BuildName @BuildStamp @FullPath File@filename Defect@type "
    "DynamicAnalysis/Test/FullCommandLine",
    70: "NamedMeasurement@type",
    60: "Revision PriorRevision",
    40: "@ChangeId",
}


def refusal(code, description):
    return code, json.dumps({"status": 1, "description": description})


def redirect(url, code=307):
    """To the same query at another address."""
    return lambda request: (code, "", {"Location": f"{url.split('?')[0]}?{request.raw_query}"})


def text_of(element):
    if element.get("encoding") is None:
        return element.text or ""
    return zlib.decompress(base64.b64decode(element.text, validate=True)).decode()


class Request:
    def __init__(self, handler):
        self.headers = handler.headers
        self.path, _, self.raw_query = handler.path.partition("?")
        self.query = dict(urllib.parse.parse_qsl(self.raw_query))
        self.body = handler.rfile.read(int(self.headers["Content-Length"]))
        self.name = self.query.get("FileName", "").rpartition("___XML___")[2]
        self.kind = re.sub(r"(-\d+)?\.xml$", "", self.name)
        self.build = tuple(self.query.get(key) for key in ("site", "build", "stamp"))


class Test:
    """A test as the dashboard would show it."""

    def __init__(self, element):
        self.element = element
        self.status = element.get("Status")
        self.labels = [label.text for label in element.iterfind("Labels/Label")]
        self.output = text_of(element.find("Results/Measurement/Value"))
        self.values = {}
        self.files = {}
        for named in element.iter("NamedMeasurement"):
            if named.get("type") == "file":
                packed = io.BytesIO(base64.b64decode(named.findtext("Value"), validate=True))
                with tarfile.open(fileobj=packed, mode="r:gz") as archive:
                    (member,) = archive.getmembers()
                    self.files[named.get("filename")] = archive.extractfile(member).read()
            else:
                self.values[named.get("name")] = named.findtext("Value")


class Build:
    def __init__(self, number):
        self.id, self.is_done, self.tests = number, False, []


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_PUT(self):
        reply = self.server.cdash.answer(Request(self))
        if reply is SILENCE:
            self.server.cdash.closing.wait()
        if reply in (SILENCE, HANG_UP, LOSE_ANSWER):
            self.close_connection = True
            return
        code, body, *headers = reply
        self.send_response(code)
        for name, value in {"Content-Length": len(body.encode()), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Listener(http.server.ThreadingHTTPServer):
    def handle_error(self, *_):
        """A client may hang up. A request that is lost in another way is not in `names`."""


class Server:
    """`replies` are given in turn to the first requests, and `otherwise` to the rest. Each is
    (code, body[, headers]), SILENCE, HANG_UP, LOSE_ANSWER, a function from a Request to one of
    those, or None for what CDash would do. With `tls`, `certificate` is the file of a self-signed
    one."""

    def __init__(self, case, *replies, otherwise=None, token=None, tls=False):
        self.case, self.replies, self.otherwise, self.token = case, list(replies), otherwise, token
        self.requests = []
        self.accepted = []
        self.builds = {}
        self.ids = itertools.count(42)
        self.closing = threading.Event()
        self.listener = Listener(("127.0.0.1", 0), Handler)
        self.listener.cdash = self
        self.port = self.listener.server_port
        self.url = f"http{'s' * tls}://127.0.0.1:{self.port}/submit.php?project=heat"
        if tls:
            self.use_tls()
        for name in list(case.env):
            if name.lower().endswith("_proxy") or name in ("CDASH_TOKEN", "CURL_CA_BUNDLE"):
                del case.env[name]
        threading.Thread(target=self.listener.serve_forever, args=(0.01,), daemon=True).start()
        case.addCleanup(self.check)
        case.addCleanup(self.close)

    def use_tls(self):
        self.certificate = self.case.folder / f"certificate{self.port}.pem"
        key = self.case.folder / f"key{self.port}.pem"
        words = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
        names = "-subj", "/CN=tare-test", "-addext", "subjectAltName=IP:127.0.0.1"
        self.case.call(*words.split(), *names, "-keyout", key, "-out", self.certificate)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        self.listener.socket = context.wrap_socket(self.listener.socket, server_side=True)

    def close(self):
        self.closing.set()
        self.listener.shutdown()
        self.listener.server_close()

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.otherwise
        reply = reply(request) if callable(reply) else reply
        if reply is None and request.query.get("project") != "heat":
            reply = refusal(404, "The requested project does not exist.")
        if reply is None and self.token:
            if request.headers.get_all("Authorization") != [f"Bearer {self.token}"]:
                reply = refusal(403, "Invalid Token")
        if reply in (None, LOSE_ANSWER, (200, ACCEPTED), (200, DATABASE_DOWN)):
            self.accepted.append(request)
            known = self.parse(request)
            return reply or (200, ACCEPTED.replace("42", str(known)))
        return reply

    def parse(self, request):
        """Returns the id that the build had before."""
        if request.build not in self.builds:
            self.builds[request.build] = Build(next(self.ids))
        build = self.builds[request.build]
        root = ElementTree.fromstring(request.body)
        if request.kind == "Done":
            build.is_done |= root.findtext("buildId") in ("", str(build.id))
            return build.id
        # The builds of subprojects are never finished.
        if build.is_done and root.find("Subproject") is None:
            self.builds[request.build] = Build(next(self.ids))
        names = root.iterfind("Testing/Test/Name")
        self.builds[request.build].tests += [name.text for name in names]
        return build.id

    @property
    def names(self):
        return [request.name for request in self.accepted]

    def xml(self, name):
        """The root of the last file of that name that was accepted."""
        self.case.assertIn(name, self.names)
        return ElementTree.fromstring([one for one in self.accepted if one.name == name][-1].body)

    def tests(self):
        elements = self.xml("Test.xml").findall("Testing/Test")
        tests = {element.findtext("Name"): Test(element) for element in elements}
        self.case.assertEqual(len(tests), len(elements), "a test is there twice")
        return tests

    def statuses(self):
        return {name: test.status for name, test in self.tests().items()}

    def notes(self):
        notes = self.xml("Notes.xml").iter("Note")
        return {note.get("Name"): note.findtext("Text") for note in notes}

    def check(self):
        for request in self.requests:
            self.check_request(request)
        for earlier, later in zip(self.accepted, self.accepted[1:]):
            # A submission that broke off starts again with its first file.
            first = self.accepted[0].name
            if earlier.name not in ("Done.xml", "Notes.xml") and later.name != first:
                self.case.assertEqual(earlier.build, later.build)
                self.case.assertNotEqual(earlier.name, later.name)
                self.case.assertLessEqual(ORDER.index(earlier.kind), ORDER.index(later.kind))
        if SCHEMAS.exists() or os.environ.get("CI"):
            for kind in {request.kind for request in self.accepted}:
                self.check_schema(kind)

    def check_request(self, request):
        case = self.case
        case.assertEqual(request.headers["Content-Type"], "text/xml")
        case.assertEqual(request.query["MD5"], hashlib.md5(request.body).hexdigest())
        case.assertNotIn("buildid", request.query)
        case.assertRegex(request.query["stamp"], r"^\d{8}-\d{4}-.+$")
        name = "___".join((*request.build, "XML", request.name))
        case.assertEqual(request.query["FileName"], re.sub(r"[/\\]", "_", name))
        found = next(word for word in SEARCH.split() if f"<{word}".encode() in request.body[:8192])
        case.assertEqual(found.replace("Testing", "Test"), request.kind)
        root = ElementTree.fromstring(request.body)
        for width, places in WIDTHS.items():
            for path, _, key in (place.partition("@") for place in places.split()):
                for element in root.findall(f".//{path}") if path else root.iter():
                    value = element.get(key) if key else element.text
                    case.assertLessEqual(len((value or "").encode()), width, (path, key))
        if request.kind == "Update":
            build = tuple(root.findtext(key) for key in ("Site", "BuildName", "BuildStamp"))
            case.assertEqual(build, request.build)
        elif request.kind != "Done":
            build = tuple(root.get(key) for key in ("Name", "BuildName", "BuildStamp"))
            case.assertEqual(build, request.build)

    def check_schema(self, kind):
        paths = [
            self.case.write(f"submitted/{self.port}-{number}.xml", request.body)
            for number, request in enumerate(self.accepted)
            if request.kind == kind
        ]
        words = "xmllint", "--noout", "--nonet", "--huge", "--schema", SCHEMAS / f"{kind}.xsd"
        done = subprocess.run([*words, *paths], capture_output=True, text=True)
        self.case.assertEqual(done.returncode, 0, done.stderr[-3000:])
