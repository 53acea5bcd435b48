"""Who is in a download, and the protocols that give their answers a meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from experiment_app.models import Participant, Source, Study, Version
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.selection import select
from models_engine.questions import Question

BATCH = 100


@dataclass(frozen=True)
class Roster:
    """The people of one source, or those of them who ran some versions."""

    study: Study
    source: str
    only: Sequence[Version] | None = None
    aliases: dict[int, str] | None = None
    """Ids to show in place of the real ones, by primary key and in the order to show them."""

    @property
    def people(self) -> QuerySet[Participant]:
        people = self.study.participants.filter(source=self.source)
        return people if self.only is None else people.filter(version__in=self.only)

    @cached_property
    def numbers(self) -> list[int]:
        """Their primary keys, in the order of the rows."""
        if self.aliases is not None:
            return list(self.aliases)
        if self.source == Source.IMPORTED:  # by id, so that the order of imports leaves no trace
            return [pk for _, pk in sorted(self.people.values_list("label", "pk"))]
        return list(self.people.order_by("pk").values_list("pk", flat=True))

    @cached_property
    def versions(self) -> list[Version]:
        """Those that they ran, the oldest first."""
        used = self.study.versions.filter(pk__in=self.people.values("version"))
        return list(used.order_by("number"))

    @cached_property
    def protocols(self) -> dict[str, Protocol]:
        """As the results take them: for each `stimuli_digest`, the one with the newest labels."""
        numbers = {version.stimuli_digest: version.number for version in self.versions}
        newest = {
            digest: select(self.study, self.source, number).protocol
            for digest, number in numbers.items()
        }
        return newest or {"": self.study.protocol}

    @cached_property
    def all_protocols(self) -> list[Protocol]:
        return [*(version.protocol for version in self.versions), *self.protocols.values()]

    @cached_property
    def questionnaire(self) -> dict[str, Question]:
        """The questions of every version's questionnaires, as they were last asked."""
        pages = (page for each in self.all_protocols for page in each.before + each.after)
        return {question.id: question for page in pages for question in page.questions}

    @cached_property
    def private_questions(self) -> frozenset[str]:
        """A question that was private for any of these people, or is so now, is private for all."""
        protocols = [*self.all_protocols, self.study.protocol]
        asked = (question for each in protocols for question in each.all_questions.values())
        return frozenset(question.id for question in asked if question.private)

    @property
    def has_conditions(self) -> bool:
        return any(protocol.conditions for protocol in self.protocols.values())

    def batches(self, people: QuerySet[Participant]) -> Iterator[list[Participant]]:
        """Those of `people` who are on the roster, a few at a time so that memory stays flat."""
        versions = {version.pk: version for version in self.versions}
        for start in range(0, len(self.numbers), BATCH):
            numbers = self.numbers[start : start + BATCH]
            found = people.in_bulk(numbers)
            batch = [found[number] for number in numbers if number in found]
            for person in batch:
                person.version = versions[person.version_id]
                if self.aliases:
                    person.label = self.aliases[person.pk]
            yield batch
