"""Only a link lets anybody in, and nothing that a student wrote runs or loads anything."""

import base64
import io
import re
import socket
import stat
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from grader.cli.demo import TO_MARK
from grader.errors import UsageError
from grader.integrations.downloads.grading import grade_paths
from grader.web.access import origin_of
from grader.web.server import BYTES_WITHOUT_LINK, UPLOAD_BYTES
from tests.tasks.notebooks import cell, code, prose
from tests.web.driving import grades, write_work

EXCUSAL = "work/1/excusal", {"student": "sample_ada", "latest": "1"}


def test_the_server_listens_on_loopback_alone_and_refuses_an_upload_before_it_comes(
    graded, serve, numgrade
):
    server = serve(graded)
    listening = psutil.Process(server.process.pid).net_connections()
    assert [(c.laddr.ip, str(c.laddr.port)) for c in listening] == [("127.0.0.1", server.port)]
    assert stat.S_IMODE((graded.private / "links.json").stat().st_mode) == 0o600
    again = numgrade("serve", "--no-browser", "--port", server.port, cwd=graded.root, code=1)
    assert f"Port {server.port} is in use" in again.stderr

    def status(path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", int(server.port), timeout=30)) as connection:
            headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
            connection.request("POST", path + "markers/add", body, headers)
            return connection.getresponse().status

    link, origin = urlsplit(server.link).path, f"http://127.0.0.1:{server.port}"
    assert status(link, Content_Length=UPLOAD_BYTES + 1) == 413
    assert status("/other/", Content_Length=BYTES_WITHOUT_LINK + 1) == 413
    chunk = b"%x\r\n" % UPLOAD_BYTES
    assert status("/other/", chunk.ljust(BYTES_WITHOUT_LINK), Transfer_Encoding="chunked") == 413
    assert status("/other/", b"name=Kim") == 403
    form = {"Origin": origin, "Content_Type": "application/x-www-form-urlencoded"}
    assert status(link, b"name=Kim&more=" + b"x" * BYTES_WITHOUT_LINK, **form) == 200


def test_every_request_needs_the_token(graded, caller):
    site = caller(graded)
    for path in ("", "static/serve.css", "work/1/mark?task=why"):
        assert site.get(path).status_code == 200
        for token in ("", "0" * 32, site.token[:-1], "é"):
            refused = site.client.get(f"/{token}/{path}".replace("//", "/"))
            assert refused.status_code == 403 and site.token not in refused.text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:9000", 200),
        ("[::1]:9000", 200),
        ("marks.test", 200),
        ("other.test", 403),
        ("localhost.other.test:80", 403),
    ],
)
def test_the_host_is_checked(graded, caller, host, status):
    site = caller(graded, "https://marks.test")
    assert site.get("", headers={"Host": host}).status_code == status


def test_a_change_must_come_from_our_own_pages(graded, caller):
    site = caller(graded, "https://marks.test")
    for origin in (None, "null", "http://other.test", "http://localhost:9", "http://marks.test"):
        headers = {"Origin": origin} if origin else {}
        assert site.post(*EXCUSAL, headers=headers).status_code == 403
    assert grades(graded)["sample_ada"].standing == "awaiting_marks"
    assert site.post(*EXCUSAL, headers={"Origin": "https://marks.test"}).status_code == 200
    assert grades(graded)["sample_ada"].standing == "excused"


def test_a_proxys_address_must_be_https():
    assert origin_of("https://Marks.test:443/") == "https://marks.test"
    for url in (
        "http://marks.test",
        "marks.test",
        "https://marks.test/x",
        "https://[",
        "https://a:b",
    ):
        with pytest.raises(UsageError, match="must be like"):
            origin_of(url)


def test_a_markers_link_only_marks_and_can_be_withdrawn(graded, caller):
    site, kim = caller(graded), caller(graded)
    site.post("markers/add", {"name": "Kim"})
    kim.token = site.links.visitors()[1].token
    assert kim.get("work/1/mark?task=why").status_code == 200
    assert site.token not in kim.get("").text
    rules = site.app.url_map.iter_rules()
    for rule in (r for r in rules if not r.endpoint.startswith(("marking", "rubrics", "static"))):
        path = re.sub("<.*?>", "1", rule.rule)[1:]
        reply = kim.post(path) if "POST" in rule.methods else kim.get(path)
        assert reply.status_code == (403 if path else 200), path
    site.post("markers/withdraw", {"name": "Kim"})
    assert kim.get("work/1/mark?task=why").status_code == 403


def test_an_upload_stays_in_its_folder_and_has_the_limits_of_grade(graded, caller):
    site = caller(graded)

    def upload(name, content):
        return site.run("grade", {"name": TO_MARK, "files": (io.BytesIO(content), name)})

    said = upload("broken.zip", b"PK\x03\x04 and no more")
    assert "broken.zip" in said and "numgrade-" not in said
    upload("../../outside.py", b"x = 1")
    assert list(grades(graded)["outside"].attempt.files) == ["outside.py"]
    upload("long.py", b"#" * (2 << 20))
    assert "over the limit" in grades(graded)["long"].reasons[0]


def test_a_students_work_runs_nothing_and_loads_nothing(graded, serve, visit):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        script = "<script>document.title='ran'</script>"
        html = f"{script}<img src='{url}' onerror=\"document.title='ran'\">"
        svg = f"<svg xmlns='http://www.w3.org/2000/svg'><image href='{url}'/>{script}</svg>"
        inline = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        words = f"{html} ![a]({url}) [b](javascript:x) <{url}> ![c]({inline}) $\\text{{{html}}}$"
        bundles = [
            {"text/html": f"{html}<table><tr><td>in a table{html}</td></tr></table>"},
            {"text/html": html, "application/javascript": "document.title='ran'"},
            {"image/svg+xml": svg},
            {"text/markdown": words},
            {"image/png": "AAAA"},
        ]
        outputs = [{"output_type": "display_data", "data": data} for data in bundles]
        cells = [{**code(f"# {html}"), "outputs": outputs}, prose(words), cell("raw", html)]
        name = "<img src=x onerror=\"document.title='ran'\">"
        folder = graded.root.parent / "class" / name
        folder.mkdir(parents=True)
        write_work(graded, "x", words, *cells).rename(folder / f"{name}.ipynb")
        (folder / "plot.svg").write_text(svg)
        grade_paths(graded, TO_MARK, [folder.parent], jobs=1)

        link = serve(graded).link
        person = visit(link)
        page, requests = person.page, []
        page.on("request", lambda request: requests.append(request.url))

        def is_inert():
            page.wait_for_load_state()
            assert page.title() != "ran"
            assert not page.locator("main :is(script, img:not([src^='data:']), [onerror])").count()
            assert not page.locator("main a:not([href^='/'], [href^='#'])").count()

        person.follow("Overfitting").follow("img src=x").sees("#work table", "in a table")
        assert page.locator("#work img").count() == 6  # those that are inside the work
        is_inert()
        with page.expect_download():
            person.follow("plot.svg")
        person.tab_to("iframe")
        assert "<script>" in page.frame_locator("iframe").locator("main").inner_text()
        person.tab_to("[aria-label='Mark why']").press("Enter").sees("#answer", "<script>")
        person.add_item("1", html).press("c").type(html).press("Enter").has_saved("2")
        for key in ("w", "v"):
            is_inert()
            person.press(key)
        for path in ("log", "grades", "work/1/report", "work/1/copies"):
            page.goto(link + path)
            is_inert()
        assert [each for each in requests if not each.startswith((link, "data:"))] == []
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
