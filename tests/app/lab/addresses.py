"""The least role that each of the lab's addresses needs, as `tests/app/addresses.py` reads it."""

from tests.app.roles import Who

LAB_NEEDS = {
    "nothing": {
        Who.OUTSIDER: {
            "get": "lab lab-draw lab-draw-episode lab-new-set lab-built-in lab-search",
            "post": "lab-new-set lab-built-in lab-search lab-explain lab-check lab-start-set",
        },
    },
    "owner's own": {Who.OWNER: {"get": "lab-found", "post": "lab-found"}},
    "set": {
        Who.VIEWER: {
            "get": "lab-set lab-stimulus lab-export lab-team lab-use",
            "post": "lab-use lab-predict",
        },
        Who.EDITOR: {
            "post": "lab-set lab-add lab-rename lab-remove lab-split",
            "put": "lab-replace",
        },
        Who.OWNER: {"post": "lab-team lab-delete"},
    },
}
