from channels.generic.websocket import AsyncWebsocketConsumer
from django.urls import path, re_path

from dashboards.live.consumer import LiveConsumer


class NoSuchSocket(AsyncWebsocketConsumer):
    channel_layer_alias = "none"

    async def connect(self) -> None:
        await self.close()


websocket_urlpatterns = [path("ws/live/", LiveConsumer.as_asgi()), re_path("", NoSuchSocket.as_asgi())]
