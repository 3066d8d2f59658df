# `docker compose up --build`, then open http://localhost:8000. See docs/guides/docker.md.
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

x-scaled: &scaled
  <<: *composight
  profiles: [scale]
  environment:
    <<: *environment
    COMPOSIGHT_DATABASE_URL: postgresql://composight:${POSTGRES_PASSWORD:-composight}@postgres/composight
    COMPOSIGHT_MILVUS_URI: http://milvus:19530
    COMPOSIGHT_FILES_URL: file:///work/gallery
  volumes:
    - files:/work
  depends_on:
    postgres:
      condition: service_healthy
    milvus:
      condition: service_healthy
    redis:
      condition: service_started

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

  # `docker compose --profile scale up --build replica-1 replica-2 scale-worker`. See docs/guides/scale.md.
  replica-1:
    <<: *scaled
    ports:
      - 127.0.0.1:8001:8000

  replica-2:
    <<: *scaled
    ports:
      - 127.0.0.1:8002:8000

  scale-worker:
    <<: *scaled
    command: worker
    healthcheck:
      disable: true
    deploy:
      replicas: ${WORKERS:-2}

  postgres:
    image: postgres:15
    profiles: [scale]
    environment:
      POSTGRES_USER: composight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-composight}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username composight
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  milvus:
    image: milvusdb/milvus:v2.6.9
    profiles: [scale]
    command: milvus run standalone
    environment:
      DEPLOY_MODE: STANDALONE
      COMMON_STORAGETYPE: local
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
      ETCD_CONFIG_PATH: /milvus/configs/embedded-etcd.yaml
    configs:
      - source: etcd
        target: /milvus/configs/embedded-etcd.yaml
    # As Milvus's own start script does.
    security_opt: ["seccomp:unconfined"]
    volumes:
      - milvus:/var/lib/milvus
    healthcheck:
      test: curl --fail http://127.0.0.1:9091/healthz
      interval: 10s
      start_period: 2m
    restart: unless-stopped

configs:
  # Milvus's embedded etcd reads these from a file only. Without compaction it keeps every revision,
  # and refuses writes once it reaches its quota.
  etcd:
    content: |
      auto-compaction-mode: revision
      auto-compaction-retention: "1000"
      quota-backend-bytes: 4294967296

volumes:
  data:
  files:
  milvus:
  postgres:
