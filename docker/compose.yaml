# A daemon plays a script to four games over a bad network. run_match.py runs it, and exits 0 only
# if every game does. See docs/docker.md.

name: inputd

x-confined: &confined
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Makes the key on the first run. It also builds the image that `game` runs by default.
  key:
    <<: *confined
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
      INPUTD_RECORD: /var/lib/inputd/match.journal
      INPUTD_OVERWRITE: "true"
      INPUTD_IMPAIR: ${IMPAIR:-loss=10%,duplicate=2%,delay=40ms,jitter=10ms,seed=1}
    volumes:
      - key:/run/inputd:ro
      - record:/var/lib/inputd
      - ${MATCH:-./match}:/srv/match:ro
    healthcheck:
      interval: 2s
      retries: 15
    depends_on:
      key:
        condition: service_completed_successfully

  game:
    image: ${GAME_IMAGE:-${COMPOSE_PROJECT_NAME}-key}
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

  # Draws the journal of a match that has failed.
  timeline:
    <<: *confined
    profiles: [evidence]
    image: ${COMPOSE_PROJECT_NAME}-daemon
    pull_policy: never
    command: [replay, /var/lib/inputd/match.journal, --timeline, /var/lib/inputd/timeline.html]
    network_mode: none
    volumes:
      - record:/var/lib/inputd

volumes:
  key:
  record:
