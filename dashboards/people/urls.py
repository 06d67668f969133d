from django.urls import path

from dashboards.people import signing_in

app_name = "people"
urlpatterns = [
    path("sign-in/", signing_in.sign_in, name="sign-in"),
    path("sign-in/<str:secret>/", signing_in.open_link, name="open-link"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
]
