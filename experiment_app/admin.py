"""Django's admin manages accounts and sign-in locks, and nothing else."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django_q import admin as queue_admin  # noqa: F401  (registers what is removed below)
from django_q.models import Failure, OrmQ, Schedule, Success

from experiment_app.accounts.administrators import ADMINISTRATOR_FLAGS, keep_an_administrator
from experiment_app.web.forms import reporting_to, reporting_to_page
from models_engine.errors import InputError

admin.site.site_header = admin.site.site_title = "Chaselab accounts"
admin.site.unregister([Group, User, Failure, OrmQ, Schedule, Success])


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        if not all(self.cleaned_data.get(flag) for flag in ADMINISTRATOR_FLAGS):
            with reporting_to(self):
                keep_an_administrator(without=[self.instance])
        return super().clean()


class PasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        super().clean()
        if not self.cleaned_data["set_usable_password"]:
            try:
                keep_an_administrator(without=[self.user])
            except InputError as error:  # this page shows only the errors of fields
                self.add_error("usable_password", str(error))
        return self.cleaned_data


@admin.register(User)
class AccountAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Django's own pages, which refuse every way of leaving the site with no administrator."""

    form: type[forms.ModelForm] = AccountForm  # type: ignore[type-arg]
    change_password_form = PasswordForm
    # Teams give access to studies, so Django's groups and permissions are left out.
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email")}),
        (
            "Access",
            {
                "fields": ("is_active", "is_staff", "is_superuser"),
                "description": "An administrator, who manages accounts, has all three. "
                "Access to a study is given on its Team page.",
            },
        ),
    )
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2")}),)
    list_display = ("username", "email", "is_active", "is_superuser", "last_login")
    list_filter = ()

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        keep_an_administrator(without=[obj])
        super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        keep_an_administrator(without=queryset)
        super().delete_queryset(request, queryset)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with reporting_to_page(request):
            return super().delete_view(request, *args, **kwargs)
        return redirect("admin:auth_user_changelist")

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Django logs a bulk deletion before it deletes, and in no transaction of its own."""
        with reporting_to_page(request), transaction.atomic():
            return super().changelist_view(request, *args, **kwargs)
        return redirect("admin:auth_user_changelist")
