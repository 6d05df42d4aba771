import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dev.pipeline import Pipeline

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def shared(kafka, redis, tmp_path_factory):
    """A pipeline for all of a module's tests, with its topics and no process."""
    with Pipeline(kafka, redis, tmp_path_factory.mktemp("web")) as pipeline:
        pipeline.create_topics(2)
        yield pipeline
    pipeline.delete_topics()
    pipeline.delete_keys()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "the page's tests need chromium on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
