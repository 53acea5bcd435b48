"""A protocol's settings. Their titles, descriptions and limits also make the Procedure page.

A stored protocol never changes, so a new setting's default must leave a study as it was.
"""

from pydantic import Field

from models_engine.questions.base import Section


class Procedure(Section):
    target: int | None = Field(
        default=None,
        ge=1,
        le=1_000_000,
        title="Target N",
        description="Admission stops when this many people are usable or still taking part. "
        "A multiple of the number of counterbalancing groups fills them evenly. Empty: no limit.",
    )
    language: str = Field(
        default="en",
        pattern=r"^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}$",
        title="Page language",
        description="A language tag such as en, de or pt-BR. Translate the wording under Texts.",
    )
    step_ms: int = Field(
        default=450,
        ge=20,
        le=5000,
        title="Time for one step (ms)",
        description="How long an agent takes from one square to the next.",
    )
    lead_in_ms: int = Field(
        default=700,
        ge=0,
        le=10_000,
        title="Still time before the motion (ms)",
        description="Time to take in the scene before anything moves.",
    )
    max_replays: int = Field(
        default=3, ge=0, le=100, title="Replay limit", description="Replays allowed in each trial."
    )
    idle_minutes: int = Field(
        default=30,
        ge=1,
        le=1440,
        title="Abandoned after (minutes)",
        description="After this long without an answer, a person's place opens for someone else.",
    )
    attention_checks: int = Field(
        default=0,
        ge=0,
        le=10,
        title="Attention checks",
        description="Extra trials that name the answer to give. They never count as judgments.",
    )
    comprehension_check: bool = Field(
        default=True,
        title="Comprehension check",
        description="Questions on the cover story, with two tries.",
    )
    remember_failed_check: bool = Field(
        default=True,
        title="Remember a failed check after erasure",
        description="Someone from a recruitment service cannot earn more tries by erasing their "
        "data. A hash of their id is kept until the study closes, and the consent page says so.",
    )
    practice: bool = Field(default=True, title="Practice trial")
    midway_break: bool = Field(default=True, title="Midway break")


class ExclusionRules(Section):
    """Each rule is off when None or False. None of them looks at agreement with a model."""

    max_failed_attention: int | None = Field(
        default=0, ge=0, le=10, title="More failed attention checks than"
    )
    max_choppy_percent: int | None = Field(
        default=25,
        ge=0,
        le=100,
        title="More choppy trials than (%)",
        description="A trial is choppy when the picture froze for more than 250 ms.",
    )
    max_same_answer_percent: int | None = Field(
        default=None, ge=34, le=100, title="The same answer more often than (%)"
    )
    min_median_rt_ms: int | None = Field(
        default=None,
        ge=0,
        le=60_000,
        title="Median response time below (ms)",
        description="Counted from the end of the first full play.",
    )
    automation: bool = Field(
        default=True,
        title="Evidence of automation",
        description="The browser says that a program controls it, or answers arrive faster than "
        "the clips can play. While this is on, the consent page says that both are recorded.",
    )
