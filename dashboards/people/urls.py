from django.urls import path

from dashboards.people import account_views, admin_views, sign_in_views

app_name = "people"
urlpatterns = [
    path("sign-in/", sign_in_views.sign_in, name="sign-in"),
    path("sign-in/<str:secret>/", sign_in_views.open_link, name="open-link"),
    path("sign-out/", sign_in_views.sign_out, name="sign-out"),
    path("account/", account_views.account, name="account"),
    path("account/password/", account_views.set_password, name="set-password"),
    path("account/tokens/", account_views.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke/", account_views.revoke_token, name="revoke-own-token"),
    path("people/", admin_views.people, name="list"),
    path("people/add/", admin_views.add_person, name="add"),
    path("people/<int:person_id>/link/", admin_views.make_link, name="make-link"),
    path("people/<int:person_id>/link/revoke/", admin_views.revoke_link, name="revoke-link"),
    path("people/<int:person_id>/role/", admin_views.set_role, name="set-role"),
    path("people/<int:person_id>/remove/", admin_views.remove_person, name="remove"),
    path("people/tokens/<int:token_id>/revoke/", admin_views.revoke_token, name="revoke-token"),
]
