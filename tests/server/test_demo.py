import httpx

from harness.servers import wait_for


def test_a_first_start_offers_studies_to_answer_and_simulated_copies(offline, page):
    offline.start(demo=True).sign_up(page)

    def results(slug):
        reply = page.request.get(f"{offline.url}/api/v1/studies/{slug}/results/")
        assert "ERROR" not in offline.log.read_text(), offline.log.read_text()
        return reply.json() if reply.ok else {}

    for slug, options in (("demo", 2), ("demo-sentences", 3)):
        copy = f"{slug}-simulated"
        wait_for(lambda copy=copy: results(copy).get("models"), 400, f"results of {copy}")
        assert results(copy)["simulated"]
        join = f"{offline.url}/api/v1/studies/{{}}/join/"
        real = httpx.post(join.format(slug), json={"consent": True}).json()
        assert len(real["trial"]["options"]) >= options
        assert not httpx.post(join.format(copy), json={"consent": True}).json().get("trial")
        assert not results(slug).get("judgments")

    first = results("demo-simulated")["judgments"]
    page.goto(f"{offline.url}/studies/demo-simulated/")
    page.get_by_text("No person gave them").wait_for()
    page.locator("figure.chart svg").nth(1).wait_for()
    wait_for(lambda: results("demo-simulated")["judgments"] > first, 400, "more answers")
