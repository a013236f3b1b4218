import httpx

from tests.support import steps


def first_trial(installation, link):
    slug = link.rstrip("/").rpartition("/")[2]
    joined = httpx.post(f"{installation.url}/api/v1/studies/{slug}/join/", json={"consent": True})
    return joined.json()["trial"]


def test_from_a_corpus_to_an_open_study_of_each_task(installation, page, corpus_text, tmp_path):
    installation.sign_up(page)
    steps.add_corpus(page, corpus_text)

    link = steps.launch_forced_choice(page, session_length=20)
    assert link == f"{installation.url}/s/odd-phrases/"
    assert len(first_trial(installation, link)["options"]) == 2

    more = tmp_path / "more.csv"
    more.write_text("My pairs\n\nLeft;Right\nnull;007\n")
    steps.tab(page, "Design")
    steps.upload(page, "Add pairs", more, "Added 1 pair")

    trial = first_trial(installation, steps.launch_rank_two(page))
    assert trial["source"] and len(trial["options"]) >= 3

    pairs, sets = installation.run("study", "list")["studies"]
    assert (pairs["state"], pairs["items"]) == ("open", 40 * 5 + 1) and pairs["gold"] > 100
    assert sets["state"] == "open" and 30 < sets["items"] < 40 and sets["gold"] > 3
