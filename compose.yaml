# The production layout on one host. docs/deployment.md says what goes in .env.
name: shop

x-shop: &shop
  build: .
  init: true
  env_file: .env
  environment:
    SHOP_DATABASE_URL: postgres://shop:${POSTGRES_PASSWORD:?set it in .env}@postgres/shop
    SHOP_REDIS_URL: redis://redis/0
    SHOP_SECRET_KEY: ${SHOP_SECRET_KEY:?set it in .env}
    SHOP_PAYMENTS: ${SHOP_PAYMENTS:?set it in .env, to stripe or sandbox}
    # A proxy on the host arrives from the network's gateway, which is in one of these ranges.
    SHOP_TRUSTED_PROXIES: ${SHOP_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
  volumes:
    - data:/var/lib/shop
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  migrate:
    <<: *shop
    command: shop migrate
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *shop
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health/ready/")
      interval: 10s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *shop
    command: celery -A shop worker

  beat:
    <<: *shop
    command: celery -A shop beat

  postgres:
    image: postgres:15
    command: postgres -c max_connections=200
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the server that initialises the volume listens only on its socket.
      test: pg_isready --host 127.0.0.1 --username shop
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # it holds nothing that has to survive
    restart: unless-stopped

volumes:
  data:
  postgres:
