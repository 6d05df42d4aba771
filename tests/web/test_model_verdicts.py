"""The page says when a language model decided."""

from playwright.sync_api import expect

from dev.articles import make_article, rewritten
from dev.chat_server import StandInModel
from tests.ops.observing import start_serve


def test_the_list_and_the_reader_name_the_model_and_show_no_score(shared, page):
    with StandInModel(lambda new, earlier: "same") as model:
        shared.start_worker(env=model.env)
        _, url = start_serve(shared)
        shared.produce([first := make_article(0), rewritten(first)], partition=0)
        shared.wait_until_done()
    page.goto(url)
    row = page.locator("#stream li", has=page.locator(".duplicate"))
    expect(row).to_contain_text("decided by a language model")
    expect(row).not_to_contain_text("score")
    row.locator("a").click()
    expect(page.locator("#reader")).to_contain_text("A language model read the two articles and decided.")
