"""The Celery app. Its messages only wake a worker: they may be lost or doubled, and carry no ETA."""

from celery import Celery
from django.conf import settings

from supervision.workspace.home import home_folder

app = Celery("zqk", fixups=[])
app.set_default()  # Celery's "current app" is otherwise only the importing thread's.
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    task_create_missing_queues=True,
    worker_prefetch_multiplier=1,
    worker_enable_prefetch_count_reduction=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.ZQK_REDIS_URL:
    app.conf.broker_url = settings.ZQK_REDIS_URL
    app.conf.broker_transport_options = {
        "global_keyprefix": "zqk:",
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,  # This is for sending. A worker that reads retries without end.
        "visibility_timeout": settings.ZQK_LEASE_SECONDS,
    }
else:
    app.conf.broker_url = "memory://localhost/"
    app.conf.broker_transport = "zqk_site.spool:Transport"
    app.conf.broker_transport_options = {"folder": str(home_folder("queues"))}
