"""Addresses for signing in, and for one's own account."""

from django.contrib.auth import views as auth
from django.urls import path

from experiment_app.accounts.views import signing_in, tokens

urlpatterns = [
    path("setup/", signing_in.setup, name="setup"),
    path("sign-in/", signing_in.SignInView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("account/password/", signing_in.PasswordView.as_view(), name="password"),
    path("account/api/", tokens.tokens, name="api-tokens"),
    path("account/api/<int:number>/revoke/", tokens.revoke, name="revoke-token"),
]
