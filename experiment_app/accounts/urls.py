"""Addresses for signing in, and for one's own account."""

from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from experiment_app.accounts.views import signing_in, tokens

urlpatterns = [
    path("setup/", signing_in.setup, name="setup"),
    path("sign-in/", signing_in.SignInView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path(
        "account/password/",
        auth.PasswordChangeView.as_view(
            template_name="accounts/password.html", success_url=reverse_lazy("home")
        ),
        name="password",
    ),
    path("account/api/", tokens.tokens, name="api-tokens"),
    path("account/api/<int:number>/revoke/", tokens.revoke, name="revoke-token"),
]
