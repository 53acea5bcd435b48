"""Building a study through the forms alone, with the preview beside them."""

from playwright.sync_api import expect

from experiment_app.models import Study
from experiment_app.protocol.loading import changed
from experiment_app.studies.lifecycle import create_study
from experiment_app.studies.templates import template
from tests.browser.participant import press
from tests.browser.studies.test_dashboard import open_tab
from tests.media_files import image, video


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def test_a_two_condition_slider_study_with_demographics(owner_page, new_page):
    page = owner_page
    form, preview = page.locator("[data-previewed]"), page.get_by_role("region", name="Preview")
    page.goto("/new-study/")
    page.get_by_label("Title").fill("Blame")
    page.get_by_label("A blank study").check()
    press(page, "Create study")

    files = [("still.png", image()), ("push.webm", video(0.3, "libvpx", "webm"))]
    uploads = [{"name": name, "mimeType": "", "buffer": content} for name, content in files]
    page.get_by_label("Videos, images or a stimulus set").set_input_files(uploads)
    press(page, "Add to the study")
    page.get_by_label("Select push").check()
    page.get_by_label("Factor", exact=True).fill("contact")
    page.get_by_label("Level").fill("yes")
    press(page, "Set the factor")
    expect(page.get_by_text("contact: yes")).to_be_visible()

    open_tab(page, "Questions")
    follow(page, "Write your question here")
    form.get_by_label("Question", exact=True).fill("How much did it help?")
    form.get_by_label("Label at the low end").fill("Not at all")
    form.get_by_label("Label at the high end").fill("Very much")
    expect(preview.get_by_role("slider")).to_be_attached()
    expect(preview).to_contain_text("Very much")
    form.get_by_label("Step", exact=True).fill("7")
    expect(preview.get_by_role("status").first).to_contain_text("must divide")
    press(page, "Save")
    expect(form.get_by_label("Step", exact=True)).to_have_attribute("aria-invalid", "true")
    form.get_by_label("Step", exact=True).fill("5")
    press(page, "Save")
    press(page, "Add demographics")
    preview.get_by_label("Screen to preview").select_option("Questionnaire: demographics")
    expect(preview).to_contain_text("How old are you?")

    open_tab(page, "Design")
    wordings = {"credit": "How much credit does it deserve?", "blame": "How much is it to blame?"}
    for name, wording in wordings.items():
        follow(page, "Add a condition")
        form.get_by_label("Name").fill(name)
        form.get_by_label("Wording of “rating”").fill(wording)
        expect(preview).to_contain_text(wording)
        press(page, "Save")
    for name, wording in wordings.items():
        preview.get_by_label("Condition to preview").select_option(name)
        expect(preview).to_contain_text(wording)
    press(page, "Open study")
    expect(page.locator(".heading .badge").first).to_have_text("Open")

    study = Study.objects.get()
    [slider], [demographics] = study.protocol.questions, study.protocol.after
    assert (slider.kind, slider.step, slider.labels) == ("slider", 5, ["Not at all", "Very much"])
    assert [each.id for each in demographics.questions] == ["age", "gender", "first_language"]
    assert [each.kind for each in study.protocol.stimulus_set] == ["image", "video"]
    for wording in wordings.values():
        visitor = new_page()
        visitor.goto(f"/s/{study.link}/")
        for label in ("I agree to take part", "Continue", "Continue"):
            press(visitor, label)
        expect(visitor.get_by_role("slider", name=wording)).to_be_enabled()


def test_options_are_typed_pasted_and_removed(owner_page, owner):
    page, study = owner_page, create_study("Mine", template("blank"), owner)
    page.goto("/studies/mine/edit/question/?kind=choice")
    form = page.locator("[data-previewed]")
    form.get_by_label("Question", exact=True).fill("What kind of meeting?")
    form.get_by_label("Option 1", exact=True).fill("Friendly")
    form.get_by_label("Option 2", exact=True).evaluate(
        """(input, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text", text);
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        "Neutral\r\nHostile\r\n\r\nUnsure\r\n",
    )
    press(page, "Remove option 2")
    form.get_by_label("Show values and scores").check()
    form.get_by_label("Keep option 3 last").check()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("Hostile")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    study.refresh_from_db()
    options = [(each.id, each.stays_last) for each in study.protocol.questions[1].options]
    assert options == [("friendly", False), ("hostile", False), ("unsure", True)]


def test_the_building_pages_are_accessible(owner_page, owner, check_page):
    create_study("Full", template("goal-ratings"), owner)
    pages = ["questions/", "design/", "edit/question/?id=exit", "edit/condition/"]
    pages += ["edit/catch-trial/", "edit/stimulus/?id=open-top"]
    for address, width in zip(pages, [1280, 390] * 3, strict=True):
        owner_page.set_viewport_size({"width": width, "height": 800})
        owner_page.goto(f"/studies/full/{address}")
        expect(owner_page.get_by_text("Loading…")).to_have_count(0)
        owner_page.evaluate(
            "for (const each of document.querySelectorAll('main details')) each.open = true"
        )
        check_page(owner_page)


def test_an_upload_shows_its_progress_and_any_refusal(owner_page, owner):
    page, study = owner_page, create_study("Mine", template("blank"), owner)
    page.goto("/studies/mine/stimuli/")
    chooser, held = page.get_by_label("Videos, images or"), []
    chooser.set_input_files({"name": "broken.mp4", "mimeType": "", "buffer": b"no video"})
    page.route("**/stimuli/", lambda route: held.append(route), times=1)
    press(page, "Add to the study")
    expect(page.get_by_role("progressbar", name="Upload")).to_be_visible()
    expect(page.get_by_role("button", name="Add to the study")).to_be_disabled()
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("broken.mp4: This is not a video")

    chooser.set_input_files({"name": "still.png", "mimeType": "", "buffer": image()})
    press(page, "Add to the study")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    study.refresh_from_db()
    assert list(study.protocol.stimulus_set.index) == ["still"]


def test_the_gallery_plays_at_the_studys_pace_and_the_preview_need_not_wait(owner_page, owner):
    slow = changed(template("blank"), procedure={"step_ms": 5000, "lead_in_ms": 0})
    maze = changed(slow, stimuli=template("goal-ratings").stimuli)
    page = owner_page
    create_study("Slow", maze, owner)
    page.goto("/studies/slow/edit/condition/")
    page.get_by_role("button", name="Edit a copy").nth(1).click()
    page.keyboard.type(" now")
    preview = page.get_by_role("region", name="Preview")
    expect(preview.get_by_role("slider", name="Write your question here now")).to_be_enabled()

    page.on("dialog", lambda dialog: dialog.accept())
    page.clock.install()
    page.goto("/studies/slow/edit/stimulus/?id=open-top")
    page.get_by_role("button", name="Play open-top").click()
    pictures = set()
    for _ in range(2):  # at the default pace, it would have ended by the first of these
        page.clock.run_for(10_000)
        pictures.add(page.locator(".clip canvas").evaluate("(canvas) => canvas.toDataURL()"))
    assert len(pictures) == 2
