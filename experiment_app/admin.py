"""Django's admin manages accounts and sign-in locks, and nothing else."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401  (registers what is removed below)
from django.contrib.auth.models import Group
from django_q import admin as queue_admin  # noqa: F401
from django_q.models import Failure, OrmQ, Schedule, Success

admin.site.site_header = admin.site.site_title = "Chaselab accounts"
admin.site.unregister([Group, Failure, OrmQ, Schedule, Success])
