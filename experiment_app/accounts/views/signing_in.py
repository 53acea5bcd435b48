"""Signing in, changing one's password, and creating the first account."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare

from experiment_app.accounts.administrators import create_first_account, setup_key
from experiment_app.web.forms import reporting_to


class SignInView(LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(**context, no_account_yet=not User.objects.exists())


class PasswordView(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed."


@login_not_required
def setup(request: HttpRequest) -> HttpResponse:
    key = setup_key()
    if key is None or not constant_time_compare(key, request.GET.get("key", "")):
        return redirect("login")
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    form.fields["username"].help_text = "No spaces. An email address will do."
    if form.is_valid():
        with reporting_to(form):
            user = create_first_account(form)
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})
