FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/zqk && /opt/zqk/bin/pip install --no-cache-dir /source

FROM python:3.12-slim-bookworm
# Git refuses a repository that another user owns, so these must match the owner of the mounted ones.
ARG UID=1000
ARG GID=1000
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --non-unique --gid "$GID" zqk \
    && useradd --no-log-init --create-home --uid "$UID" --gid "$GID" zqk \
    && install -d -o zqk -g zqk -m 0700 /var/lib/zqk
COPY --from=build /opt/zqk /opt/zqk
# A link, so that agents and gates don't find ZQK's own Python on their PATH.
RUN ln -s /opt/zqk/bin/zqk /usr/local/bin/zqk

USER zqk
WORKDIR /home/zqk
ENV ZQK_HOME=/var/lib/zqk
VOLUME /var/lib/zqk
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8470); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
# Agents leave orphans, which process 1 must reap.
ENTRYPOINT ["tini", "--", "zqk"]
CMD ["serve", "--host", "0.0.0.0"]
