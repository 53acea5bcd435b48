"""What the script behind templates/web/parts/save_stimuli.html needs to know."""

import json

from django import template
from django.utils.html import json_script
from django.utils.safestring import SafeString

from experiment_app.models import Study
from experiment_app.protocol.settings import Procedure
from models_engine.stimuli import AnyStimulus

register = template.Library()


@register.simple_tag
def shown_as(study: Study | None) -> SafeString:
    """The study's timing and wording. Stimuli in the lab are shown as a new study would."""
    procedure = study.protocol.procedure if study else Procedure()
    labels = {"steps_left": study.protocol.texts_for()["steps_left"]} if study else {}
    timing = procedure.model_dump(include={"step_ms", "lead_in_ms"})
    return json_script({"timing": timing, "labels": labels}, "shown-as")


@register.filter
def as_card(stimulus: AnyStimulus) -> str:
    factors = [f"{name}: {level}" for name, level in stimulus.factors.items()]
    return json.dumps({"id": stimulus.id, "factors": factors})
