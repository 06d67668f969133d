from django.http import HttpRequest
from ninja import Field, Router, Schema

from dashboards.api.auth import caller_of

router = Router(tags=["people"])


class Me(Schema):
    name: str
    role: str = Field(description="viewer, operator or admin: the lower of the person's and the token's")


@router.get("/me", response=Me)
def get_me(request: HttpRequest) -> Me:
    caller = caller_of(request)
    return Me(name=caller.user.username, role=caller.role.label)
