"""Tags and filters that every template can use."""

import json
from datetime import timedelta

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from experiment_app.models import Participant, Role, Source, Study
from experiment_app.studies.provenance import has_simulated, simulated_notice
from experiment_app.web.editing import seen_input
from experiment_app.web.scenes import page_scene
from models_engine.stimuli import AnyStimulus

register = template.Library()

TABS_WITH_SOURCES = ("study", "participants", "results", "data")


@register.filter
def clock(duration: timedelta | float | None) -> str:
    """Seconds as m:ss, or h:mm:ss from an hour up."""
    if duration is None:
        return "–"
    seconds = round(duration.total_seconds() if isinstance(duration, timedelta) else duration)
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


@register.filter
def words(name: str) -> str:
    """A stored name, such as cant_tell, as people read it."""
    return name.replace("cant_", "can’t_").replace("_", " ").capitalize()


@register.filter
def may_edit(request: HttpRequest) -> bool:
    return bool(getattr(request, "role", 0) >= Role.EDITOR)


@register.filter
def is_owner(request: HttpRequest) -> bool:
    return bool(getattr(request, "role", 0) >= Role.OWNER)


@register.filter
def simulated_in(source: str, study: Study) -> bool:
    return has_simulated(study, source)


@register.filter
def has_real_answers(study: Study) -> bool:
    return study.participants.exclude(source=Source.SIMULATED).exists()


@register.filter
def group_label(person: Participant) -> str:
    """Their condition and counterbalancing, as far as either varies and is known."""
    protocol = person.version.protocol
    if person.cell is None or not protocol.is_counterbalanced:
        return person.condition
    return protocol.groups[person.cell].label


@register.simple_tag(takes_context=True)
def who_simulated(context: template.Context) -> str:
    """Describes `shown`, the participants on the page; by default, the source's finishers."""
    if (shown := context.get("shown")) is None:
        everyone = context["study"].participants.filter(source=context["source"])
        shown = everyone.filter(status=Participant.Status.FINISHED)
    return simulated_notice(shown)


@register.simple_tag
def seen(**values: object) -> SafeString:
    """Inside a form, records the stored values that the page showed. See web/editing.py."""
    return seen_input(values)


@register.simple_tag
def clip_player(stimulus: AnyStimulus, study: Study | None = None) -> SafeString:
    """A button that plays the stimulus, with agent a in red. A video or image needs its study."""
    clip = json.dumps(page_scene(stimulus, study.link if study else ""), separators=(",", ":"))
    return format_html(
        '<button type="button" class="clip" data-clip="{}" aria-label="{} {}">'
        "<canvas></canvas></button>",
        clip,
        "Play" if stimulus.length else "Show",
        stimulus.id,
    )


@register.simple_block_tag
def table(content: str, label: str, css_class: str = "") -> SafeString:
    """A table that scrolls sideways on a narrow screen, also from the keyboard."""
    return format_html(
        '<div class="scroll" tabindex="0" role="group" aria-label="{}">'
        '<table class="{}">{}</table></div>',
        label,
        css_class,
        content,
    )


@register.simple_tag(takes_context=True)
def tab(
    context: template.RequestContext, label: str, name: str, slug: str, below: bool = False
) -> SafeString:
    """A link in a row of tabs, marked on its page and, with `below`, on the pages under that.

    A page elsewhere can name it as its `current_tab`. It keeps the chosen source.
    """
    address, path = reverse(name, args=[slug]), context.request.path
    is_here = path == address or (below and path.startswith(address))
    current = "page" if is_here or context.get("current_tab") == name else "false"
    if name in TABS_WITH_SOURCES and context.get("source", Source.LIVE) != Source.LIVE:
        address += f"?source={context['source']}"
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, label)


@register.inclusion_tag("studies/parts/sources.html", takes_context=True)
def source_switch(context: template.RequestContext) -> dict[str, object]:
    """Links between sources, and a banner on simulated data. It reads `source` and `study`."""
    page = {name: context.get(name) for name in ("source", "study", "shown")}
    return {"sources": Source.choices, **page}
