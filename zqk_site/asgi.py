from zqk_site.bootstrap import start_django

start_django(migrate=False)

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from django.core.asgi import get_asgi_application  # noqa: E402

from dashboards.live.urls import websocket_urlpatterns  # noqa: E402

application = ProtocolTypeRouter(
    {"http": get_asgi_application(), "websocket": URLRouter(websocket_urlpatterns)}
)
