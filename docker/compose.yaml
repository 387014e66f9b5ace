# A daemon plays a script to four games over a bad network. In this folder:
#
#   docker compose up --build --abort-on-container-failure
#
# exits 0 only if every game does. See docs/docker.md.

x-confined: &confined
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Makes the key on the first run. It also builds the image that `game` runs by default.
  key:
    <<: *confined
    image: inputd-player
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: player
    entrypoint: [sh, -c, "test -s /run/inputd/key || inputd keygen > /run/inputd/key"]
    network_mode: none
    volumes:
      - key:/run/inputd

  daemon:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: daemon
    read_only: true
    environment:
      INPUTD_CONFIG: /srv/match/inputd.toml
      INPUTD_KEY_FILE: /run/inputd/key
      INPUTD_SOURCE: none
      INPUTD_PLAY: /srv/match/script.txt
      INPUTD_WAIT_CLIENTS: ${PLAYERS:-4}
      INPUTD_EXIT_WHEN_DONE: "true"
      INPUTD_IMPAIR: ${IMPAIR:-loss=10%,duplicate=2%,delay=40ms,jitter=10ms,seed=1}
    volumes:
      - key:/run/inputd:ro
      - ${MATCH:-./match}:/srv/match:ro
    healthcheck:
      interval: 2s
      retries: 15
    depends_on:
      key:
        condition: service_completed_successfully

  game:
    image: ${GAME_IMAGE:-inputd-player}
    pull_policy: never
    init: true
    scale: ${PLAYERS:-4}
    environment:
      INPUTD_ADDRESS: daemon:7477
      INPUTD_KEY_FILE: /run/inputd/key
      EXPECTED: /srv/match/expected.jsonl
    volumes:
      - key:/run/inputd:ro
      - ${MATCH:-./match}:/srv/match:ro
    depends_on:
      daemon:
        condition: service_healthy

volumes:
  key:
