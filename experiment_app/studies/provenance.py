"""Where answers came from. A file of simulated answers stays simulated once imported."""

from django.db.models import Count, QuerySet

from experiment_app.models import Participant, Source, Study

SIMULATED_FILE = "simulated, from "


def imported_origin(file_name: str, simulated: bool) -> str:
    return f"{SIMULATED_FILE if simulated else 'from '}{file_name[-150:]}"


def is_simulated(person: Participant) -> bool:
    return person.source == Source.SIMULATED or person.origin.startswith(SIMULATED_FILE)


def has_simulated(study: Study, source: str) -> bool:
    """Importing never mixes the two kinds, so one person tells for the whole source."""
    people = study.participants.filter(source=source, origin__startswith=SIMULATED_FILE)
    return source == Source.SIMULATED or (source == Source.IMPORTED and people.exists())


def stimulus_set_name(digest: str) -> str:
    return f"set_{digest[:10]}"


def source_name(study: Study, source: str) -> str:
    """The source as file names give it."""
    from_a_model = source == Source.IMPORTED and has_simulated(study, source)
    return "imported-simulated" if from_a_model else str(source)


def simulated_notice(people: QuerySet[Participant]) -> str:
    """Which models gave these people's answers. Pooling several makes every model fit worse."""
    simulated = people.filter(source=Source.SIMULATED)
    origins = simulated.values_list("origin").annotate(Count("pk")).order_by("origin")
    parts = [f"{count:,} {origin}" for origin, count in origins]
    if len(parts) > 1:
        return f"Several models gave these answers, and they are pooled: {', '.join(parts)}."
    if not parts:
        return "No person gave these answers."
    if parts[0].endswith("random guessing"):
        return f"These answers were drawn at random ({origins[0][1]:,} simulated people)."
    return f"No person gave these answers ({parts[0]})."
