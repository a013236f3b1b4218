# Phraselab on PostgreSQL and Redis; `--profile https` adds HTTPS. See docs/deployment.md.

x-phraselab: &phraselab
  build: .
  init: true
  restart: unless-stopped
  environment:
    PHRASELAB_URL: ${PHRASELAB_URL:-https://localhost}
    DATABASE_URL: postgresql://phraselab@/phraselab?host=/var/run/postgresql
    REDIS_URL: redis://redis:6379/0
    PHRASELAB_SMTP_URL: ${PHRASELAB_SMTP_URL:-}
    PHRASELAB_MAIL_FROM: ${PHRASELAB_MAIL_FROM:-}
    PHRASELAB_BACKUPS: ${PHRASELAB_BACKUPS:-}
  volumes:
    - home:/data
    - postgres-socket:/var/run/postgresql
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-often: &often
  interval: 15s
  timeout: 5s
  retries: 5
  start_period: 60s

services:
  web:
    <<: *phraselab
    command: [phraselab, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]

  # Leave this profile out if the machine has a proxy of its own.
  https:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${PHRASELAB_URL:-https://localhost}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    logging: { driver: none } # its error log holds visitors' addresses
    volumes:
      - certificates:/data
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      <<: *often
      test: [CMD, nc, -z, 127.0.0.1, "443"]

  # Workers for any job, and one more that only refits, so that live results never wait.
  worker:
    <<: *phraselab
    command: [phraselab, worker]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "cd $$PHRASELAB_HOME/run && test $$(find worker.alive refits.alive -mmin -1 | wc -l) = 2"]

  scheduler:
    <<: *phraselab
    command: [phraselab, scheduler]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "find $$PHRASELAB_HOME/run/scheduler.alive -mmin -1 | grep -q ."]

  # It has no network, only a socket that the three services above share, and so no password.
  postgres:
    image: postgres:17
    restart: unless-stopped
    network_mode: none
    shm_size: 256mb
    environment:
      POSTGRES_USER: phraselab
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, phraselab]

  # It only wakes workers, so it stores nothing.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, ping]

volumes:
  certificates:
  home:
  postgres:
  postgres-socket:
