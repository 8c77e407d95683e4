import hashlib
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mrp_core.errors import InputError
from mrp_data.builtin import DATASETS
from mrp_data.builtin.downloads import DownloadError, Source
from mrp_data.builtin.entry import Entry
from mrp_ui.cache import SharedCache

CONTENT = b"state,vote\n" + b"AK,0.5\n" * 30_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.fault
        if fault == "silent":
            self.server.released.wait(10)
            return
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        faulty = {"cut": CONTENT[:50_000], "corrupt": CONTENT.replace(b"AK", b"AL")}
        self.wfile.write(faulty.get(fault, CONTENT))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.fault = 0, None
        server.released = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("MRP_DATA_DIR", raising=False)
    monkeypatch.setenv("MRP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def conversions():
    return []


@pytest.fixture
def entry(server, cache, conversions):
    def convert(files):
        conversions.append(files)
        return {"areas": pd.read_csv(files["votes.csv"])}

    url = f"http://127.0.0.1:{server.server_port}/votes.csv"
    source = Source(url, hashlib.sha256(CONTENT).hexdigest())
    return Entry("toy", "Toy", "A toy.", "areas", convert, {}, (source,))


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def supply(folder, content, monkeypatch):
    (folder / "toy").mkdir(parents=True)
    (folder / "toy" / "votes.csv").write_bytes(content)
    monkeypatch.setenv("MRP_DATA_DIR", str(folder))


def test_downloads_and_converts_once_with_progress(entry, server, conversions):
    assert not entry.is_ready()
    fractions = []
    first = entry.load(lambda fraction, message: fractions.append(fraction))
    assert len(first.areas) == 30_000
    assert fractions == sorted(fractions) and fractions[0] < 0.9 and fractions[-1] == 1
    assert entry.is_ready()
    pd.testing.assert_frame_equal(entry.load().areas, first.areas)
    assert (server.requests, len(conversions)) == (1, 1)


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "cut off"), ("corrupt", "checksum"), ("missing", "MRP_DATA_DIR")]
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(entry, server, cache, fault, message):
    server.fault = fault
    with pytest.raises(InputError, match=message):
        entry.load()
    assert not files_in(cache) and not entry.is_ready()
    server.fault = None
    assert len(entry.load().areas) == 30_000


def test_a_failure_gives_the_address_of_every_file(entry, server):
    second = replace(entry.sources[0], url=entry.sources[0].url.replace("votes", "seats"))
    server.shutdown()
    server.server_close()
    with pytest.raises(DownloadError, match="no connection") as raised:
        replace(entry, sources=(*entry.sources, second)).load()
    assert str(raised.value).endswith(f"{entry.sources[0].url} {second.url}")


def test_a_silent_server_can_be_cancelled_at_once_and_tried_again(entry, server):
    def cancel(fraction, message):
        if server.requests:
            raise KeyboardInterrupt

    server.fault, start = "silent", time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        entry.load(cancel)
    assert time.monotonic() - start < 5
    server.fault = None
    assert len(entry.load().areas) == 30_000


@pytest.mark.parametrize("on_click", [False, True])
def test_a_page_lists_the_files_and_recovers(entry, server, monkeypatch, on_click):
    def page(on_click):
        import streamlit as st

        from mrp_ui.downloads import load_on_click, load_or_explain

        if data := load_on_click("Use", "toy", "") if on_click else load_or_explain("toy"):
            st.text(len(data.areas))

    monkeypatch.setitem(DATASETS, "toy", entry)
    monkeypatch.setattr("mrp_ui.downloads._DATASETS", SharedCache(1))
    server.fault = "missing"
    app = AppTest.from_function(page, args=(on_click,), default_timeout=30).run()
    if on_click:
        app.button[0].click().run()
    assert "404" in app.error[0].value and entry.sources[0].url in app.error[0].value
    server.fault = None
    assert app.button[-1].label == "Try again"
    app.button[-1].click().run()
    assert not app.error and app.text[0].value == "30000"


def test_data_folder_is_read_first_and_left_alone(entry, server, tmp_path, monkeypatch):
    supply(tmp_path / "data", CONTENT, monkeypatch)
    assert entry.is_ready() and len(entry.load().areas) == 30_000
    assert server.requests == 0 and len(files_in(tmp_path / "data")) == 1


def test_a_changed_file_in_the_data_folder_is_refused(entry, tmp_path, monkeypatch):
    supply(tmp_path / "data", CONTENT[:-7], monkeypatch)
    with pytest.raises(InputError, match="differs from the published file"):
        entry.load()


def test_a_damaged_cache_is_made_again(entry, server, cache):
    entry.load()
    for path in files_in(cache / "datasets"):
        path.write_bytes(path.read_bytes()[:40])
    assert len(entry.load().areas) == 30_000 and server.requests == 1
    for path in files_in(cache):
        path.write_bytes(b"")
    assert len(entry.load().areas) == 30_000 and server.requests == 2


def test_a_cache_that_cannot_be_written_only_costs_time(entry, cache):
    cache.write_text("A file, so that no folder can be made here.")
    assert len(entry.load().areas) == 30_000
