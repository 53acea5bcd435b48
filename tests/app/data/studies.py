from tests.app.results import any_study

# `Visitor.completed` skips the checks, so this allows for both.
EVERYTHING = any_study.EVERYTHING | {"exclusion": {"automation": False, "max_failed_attention": 2}}
