# `docker compose up --build`, then open http://localhost:8000. See docs/deployment.md.
name: composight

x-composight: &composight
  build:
    context: .
    target: ${TARGET:-cpu}
    args:
      EXTRAS: ${EXTRAS-heic,scale}
  init: true
  restart: unless-stopped
  # Longer than COMPOSIGHT_DRAIN_TIMEOUT, to leave time for saving the index.
  stop_grace_period: 45s

x-environment: &environment
  COMPOSIGHT_API_KEYS: ${COMPOSIGHT_API_KEYS:-}
  # Only because the port is published on loopback. Remove it before you change that.
  COMPOSIGHT_ALLOW_KEYLESS: "true"
  COMPOSIGHT_REDIS_URL: redis://redis:6379/0

services:
  server:
    <<: *composight
    environment: *environment
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    volumes:
      - data:/data
    depends_on:
      - redis

  # With Redis, bulk-ingest jobs wait for a worker.
  worker:
    <<: *composight
    command: worker
    environment: *environment
    healthcheck:
      disable: true
    volumes:
      - data:/data
    depends_on:
      server:
        condition: service_healthy

  redis:
    image: redis:7-alpine
    command: redis-server --maxmemory 256mb --maxmemory-policy volatile-lru
    restart: unless-stopped

volumes:
  data:
