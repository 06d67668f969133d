# docs/operate/deployment.md says how to start this.
name: zqk

x-zqk: &zqk
  build:
    context: .
    args:
      UID: ${OWNER_UID:-1000}
      GID: ${OWNER_GID:-1000}
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    ZQK_DATABASE_URL: postgresql://zqk:${DATABASE_PASSWORD:?Set it to a long string of letters and digits}@postgres/zqk
    ZQK_REDIS_URL: redis://redis:6379/0
    ZQK_PUBLIC_URL: ${ZQK_PUBLIC_URL:-http://localhost:8470}
    ZQK_KEEP_OUTPUT: ${ZQK_KEEP_OUTPUT:-}
  volumes:
    - home:/var/lib/zqk
    - type: bind
      source: ${REPOSITORIES:?Set it to the full path of the folder that holds your repositories}
      target: ${REPOSITORIES}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *zqk
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8470:8470

  worker:
    <<: *zqk
    command: [worker]
    deploy:
      replicas: 2
    healthcheck:
      disable: true # the image's check is the web server's; the Workers page shows these

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: zqk
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, zqk]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it carries only wake-ups, which may be lost
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  database:
