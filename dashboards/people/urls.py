from django.urls import path

from dashboards.people import managing, own_account, signing_in

app_name = "people"
urlpatterns = [
    path("sign-in/", signing_in.sign_in, name="sign-in"),
    path("sign-in/<str:secret>/", signing_in.open_link, name="open-link"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("account/", own_account.account, name="account"),
    path("account/password/", own_account.set_password, name="set-password"),
    path("account/tokens/", own_account.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke/", own_account.revoke_token, name="revoke-own-token"),
    path("people/", managing.people, name="list"),
    path("people/add/", managing.add, name="add"),
    path("people/<int:person_id>/link/", managing.make_link, name="make-link"),
    path("people/<int:person_id>/role/", managing.set_role, name="set-role"),
    path("people/<int:person_id>/remove/", managing.remove, name="remove"),
    path("people/tokens/<int:token_id>/revoke/", managing.revoke_token, name="revoke-token"),
]
