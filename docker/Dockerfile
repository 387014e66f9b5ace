# Build from the top of the repository: docker build -f docker/Dockerfile -t inputd .

# Any image of Debian's family with Python 3.11 or later and its venv module.
ARG BASE=python:3.13-slim


FROM ${BASE} AS build
COPY . /source
# Where a dependency has no wheel, as on 32-bit Arm, it is compiled. uvloop's build needs make.
RUN python3 -m venv /opt/inputd \
    && { /opt/inputd/bin/pip install --no-cache-dir --only-binary :all: /source \
        || { apt-get update \
            && apt-get install -y --no-install-recommends gcc libc6-dev make python3-dev \
            && /opt/inputd/bin/pip install --no-cache-dir /source; }; } \
    && /opt/inputd/bin/pip uninstall --yes pip setuptools


FROM ${BASE} AS runtime
COPY --from=build /opt/inputd /opt/inputd
# The official Python images hold no bytecode, and this user could not save any at start.
# A new volume takes its owner from the folder that it is mounted on.
RUN /opt/inputd/bin/inputd --help > /dev/null \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin inputd \
    && install -d -o inputd -g inputd /run/inputd /var/lib/inputd
ENV PATH=/opt/inputd/bin:$PATH
ENV XDG_CONFIG_HOME=/etc
USER 10001:10001


# The stand-in for a game in compose.yaml.
FROM runtime AS player
COPY docker/player.py /srv/player.py
ENTRYPOINT ["python3", "/srv/player.py"]


FROM runtime AS daemon
ENV INPUTD_LISTEN=0.0.0.0:7477
EXPOSE 7477/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["inputd", "status"]
ENTRYPOINT ["inputd"]
CMD ["serve"]
