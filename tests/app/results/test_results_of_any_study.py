"""The results pages of studies with other questions, conditions, questionnaires and stimuli."""

import base64
import io
import json
import math
import random
import re
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError
from PIL import Image

from experiment_app.models import PageAnswers
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.simulation import simulate
from tests.app.results.any_study import EVERYTHING
from tests.media_files import image, study_from
from tests.pages import form_on
from tests.people import open_protocol
from tests.results import command, crossed_set, many_mazes, store

RATED = {
    "stimuli": crossed_set().to_dict(),
    "questions": [{"id": "alive", "kind": "slider", "text": "Is the {a} alive?"}],
    "conditions": [{"id": "told"}, {"id": "untold", "wording": {"alive": "Does the {a} move?"}}],
}
FINDINGS = (
    "They differ|was (higher|lower)|most closely|beats no|depend on the stimuli \\(|’s α =|>Bias<"
)


@pytest.fixture
def everything(owner):
    study = open_protocol(owner, **EVERYTHING)
    solve_protocol(study.protocol)
    simulate(study, 14)
    return study


def page(client, study, address):
    response = client.get(f"/studies/{study.slug}/{address}", follow=True)
    assert response.status_code == 200
    return BeautifulSoup(response.text, "html.parser")


def figures(soup):
    return {each["id"]: json.loads(each.script.text) for each in soup.select("figure")}


def rate(study, rating, people=16):
    for person in range(people):
        condition = ("told", "untold")[person % 2]
        trials = [{"stimulus": n, "numbers": str(rating(condition, n))} for n in range(6)]
        store(study, f"p{person}", trials, condition=condition)


def test_every_question_has_a_page_with_its_own_figures(everything, owner_client):
    first = page(owner_client, everything, "results/?source=simulated")
    links = {each.text: each["href"] for each in first.select(".question-pages a")}
    assert first.select_one(".question-pages [aria-current]").text == "Chasing"
    assert next(iter(figures(first))) == "scatter"
    assert "Baker, Goodman and Tenenbaum (2008)" in first.select_one("#models").text
    expected = {
        "Why": {"distribution-why"},
        "Sure": {"means", "conditions", "condition-means", "distribution-sure"},
        "Chasing": {"scatter", "levels", "means", "time-courses", "conditions"},
        "Leader": {"shares", "distribution-leader"},
        "Steps": {"means", "conditions", "distribution-steps"},
        "Title": {"distribution-title"},
        "Questionnaires": {"distribution-age"},
    }
    assert list(links) == list(expected)
    for name, address in links.items():
        soup = BeautifulSoup(owner_client.get(address).text, "html.parser")
        drawn = figures(soup)
        assert expected[name] <= drawn.keys()
        assert soup.select_one(".question-pages [aria-current]").text == name
        assert bool(soup.select("#verdict")) == bool(soup.select("#fit")) == (name == "Chasing")
        assert not re.search(r"\b(nan|None(?! found)|the paper)\b", soup.main.get_text(" "))
        for view in (view for views in drawn.values() for view in views):
            assert "Simulated data" in view["layout"]["title"]["text"]


def test_conditions_are_contrasted_and_can_be_seen_alone(owner, owner_client):
    study, rng = open_protocol(owner, **RATED), random.Random(0)
    rate(study, lambda condition, n: 10 * n + 30 * (condition == "told") + rng.randint(0, 4))
    soup = page(owner_client, study, "results/?source=imported")
    assert soup.h2.text == "Is the red disc alive?"
    assert "higher in told than in untold" in soup.select_one("#contrasts").text
    assert "{a}" not in soup.main.get_text()
    assert "split-half reliability" in soup.select_one("#reliability").text
    told, untold = (trace["y"][0] for trace in figures(soup)["conditions"][0]["data"])
    assert (told, untold) == pytest.approx((57, 27), abs=1)

    alone = page(owner_client, study, "results/?source=imported&condition=untold")
    assert alone.h2.text == "Does the red disc move?"
    assert not alone.select("#contrasts")
    means = figures(alone)["means"][0]
    assert means["layout"]["title"]["text"] == "8 imported participants in untold"
    assert means["data"][0]["y"] == pytest.approx([2, 22, 42], abs=1.5)


@pytest.mark.parametrize("spread", [0, 100])
def test_answers_with_nothing_in_them_announce_nothing(owner, owner_client, spread):
    question = RATED["questions"][0] | {"about": "a", "hypothesis": "approach"}
    study, rng = open_protocol(owner, **RATED | {"questions": [question]}), random.Random(0)
    solve_protocol(study.protocol)
    rate(study, lambda condition, n: rng.randint(0, spread))
    soup = page(owner_client, study, "results/?source=imported")
    assert soup.select(".verdict.doubtful")
    assert not re.search(FINDINGS, str(soup.main))
    assert not re.search(r"Noise ceiling:? 0\.\d", str(soup.main))


def test_free_text_is_paged_and_stays_text(owner, owner_client):
    after = [{"id": "end", "questions": [{"id": "notes", "kind": "text", "text": "Notes?"}]}]
    study = open_protocol(owner, **RATED, after=after)
    rate(study, lambda condition, n: 50, people=52)
    for person in study.participants.all():
        text = f"<script>{person.label}</script>"
        PageAnswers.objects.create(participant=person, page="end", answers={"notes": text})
    overview = page(owner_client, study, "results/questionnaires/?source=imported")
    assert "<script>p" not in overview.get_text()
    assert overview.select_one(".written a")["href"].endswith("texts/?source=imported&of=notes")
    last = page(owner_client, study, "results/texts/?source=imported&of=notes&page=2")
    assert [each.p.text for each in last.select(".written li")] == [
        "<script>p50</script>",
        "<script>p51</script>",
    ]
    address = f"/studies/{study.slug}/results/texts/?source=imported&of=alive"
    assert owner_client.get(address).status_code == 404


def test_recorded_clips_stand_beside_their_pursuit_whatever_is_asked(owner, owner_client, run_jobs):
    def circle(lag, x=50, speed=1):
        angles = (speed * (n - lag) / 20 for n in range(150))
        return [[x + 20 * math.cos(angle), 50 + 20 * math.sin(angle)] for angle in angles]

    tracks = {
        "apart": {"a": [[10, 10]] * 150, "b": circle(0)},
        "chase": {"a": circle(6), "b": circle(0)},
        "alone": {"a": circle(0)},
    }
    clips = [{"id": id, "fps": 15, "size": [100, 100], "tracks": t} for id, t in tracks.items()]
    questions = [{"id": "fun", "kind": "scale", "text": "Fun?"}]
    study = open_protocol(owner, stimuli={"world": "tracks", "stimuli": clips}, questions=questions)
    store(study, "p", [{"stimulus": n, "numbers": str(n + 1)} for n in range(3)])
    assert owner_client.get(f"/studies/{study.slug}/results/?source=imported").status_code == 202
    run_jobs()

    cards = page(owner_client, study, "results/?source=imported").select(".recorded-clips > div")
    shown = {card.button["data-play"]: [dd.text for dd in card.select("dd")] for card in cards}
    assert list(shown) == ["chase", "apart", "alone"]
    assert [people for people, _ in shown.values()] == ["2.00", "1.00", "3.00"]
    assert float(shown["chase"][1]) > 0.5 > float(shown["apart"][1])
    assert shown["alone"][1] == "–"
    scenes = f"/studies/{study.slug}/results/scene/?source=imported&stimulus="
    assert owner_client.get(scenes + "alone").json()["scene"]["paths"] == [tracks["alone"]["a"]]
    assert owner_client.get(scenes + "other").status_code == 404


def test_a_study_without_a_model_simulates_guessers_and_has_no_power_analysis(
    owner, owner_client, run_jobs
):
    study = open_protocol(owner, **RATED)
    empty = page(owner_client, study, "results/")
    assert [each.text for each in empty.select("[name=model] option")] == ["Random guessers"]
    base = f"/studies/{study.slug}"
    form_on(owner_client, f"{base}/results/", f"{base}/simulate/").send(participants=3)
    run_jobs()
    assert study.participants.count() == 3
    assert page(owner_client, study, "plan/").h2.text == "A power analysis needs a model"


def test_the_command_saves_the_pages_figures(everything, tmp_path):
    chosen = ("save_figure", everything.slug, "--source=simulated")
    assert "By condition" in command(*chosen)[0].splitlines()[0]
    file = tmp_path / "figure.html"
    command(*chosen[:2], file, chosen[2], "--question=leader", "--condition=plain")
    assert "Simulated data: 7 simulated participants in plain" in file.read_text()
    with pytest.raises(CommandError, match=r"no live answers to draw\. There are simulated"):
        command("save_figure", everything.slug, file)


def test_a_large_set_sends_one_part_of_a_figure_and_the_others_on_request(owner, owner_client):
    study = open_protocol(owner, stimuli=many_mazes(600), questions=RATED["questions"])
    store(study, "p", [{"stimulus": n, "numbers": str(n % 100)} for n in range(600)])
    soup = page(owner_client, study, "results/?source=imported")
    first, *rest = figures(soup)["means"]
    assert rest == [None] * 7
    assert len(soup.select("#cell-table tbody tr")) == 500
    assert "the first 500 of 600" in soup.select_one("#cells").text
    rest_of_table = owner_client.get(soup.select_one("#cells a")["href"])
    assert b"s599" in b"".join(rest_of_table.streaming_content)

    address = soup.select_one("#means")["data-address"]
    parts = [
        owner_client.get(f"{address}&view={option['value']}").json()
        for option in soup.select("#means option")
    ]
    assert parts[0] == first
    bars = [trace for part in parts for trace in part["data"]]
    drawn = {id: y for trace in bars for id, y in zip(trace["customdata"], trace["y"], strict=True)}
    assert drawn == pytest.approx({f"s{n}": n % 100 for n in range(600)})
    assert owner_client.get(f"{address}&view=Part 9").status_code == 404
    assert owner_client.get(f"{address}x").status_code == 404


def test_images_label_their_bars_and_are_never_said_to_play(owner, owner_client, tmp_path):
    shades = (0, 120, 240)
    entries = [{"id": f"i{n}", "kind": "image", "file": f"{n}.png"} for n in shades]
    files = {f"{n}.png": image(shade=n, size=(640, 480)) for n in shades}
    study = study_from(tmp_path, entries, files, "--owner", owner.username)
    simulate(study, 3)
    soup = page(owner_client, study, "results/?source=simulated")
    assert not re.search(r"\bplay|clip", soup.main.get_text(" "))
    [means] = figures(soup)["means"]
    for picture, shade in zip(means["layout"]["images"], shades, strict=True):
        jpeg = base64.b64decode(re.search("base64,([^']+)", unquote(picture["source"]))[1])
        assert Image.open(io.BytesIO(jpeg)).getpixel((5, 5)) == pytest.approx(
            (shade, 90, 200), abs=4
        )
