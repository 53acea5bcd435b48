"""Middleware that takes some requests straight to their view."""

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve

from experiment_app.web.refusals import Handler

# Saving needs no session, cookie or page, and the layers for those cost as much as the save.
# A load balancer asks for health by a host name that the site does not know.
DIRECT = ("/api/run/trials/", "/health")


def shortcut(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(DIRECT):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response: HttpResponseBase = match.func(request, **match.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return middleware
