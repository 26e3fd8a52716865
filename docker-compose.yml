# The production service with sample products, paying through the sandbox:
#
#   docker compose up --build        then open http://127.0.0.1:8080
#   REDIS_URL=redis://redis:6379 docker compose --profile redis up
#   KAFKA_BROKERS=kafka:9092 docker compose --profile kafka up
#
# The secrets below are public, which is why every port is bound to loopback.
name: oncecart

x-sandbox-secrets: &sandbox-secrets
  STRIPE_SECRET_KEY: sk_test_compose
  STRIPE_WEBHOOK_SECRET: whsec_compose

x-settings: &settings
  <<: *sandbox-secrets
  STRIPE_API_BASE: http://sandbox:12111
  DATABASE_URL: postgres://oncecart:oncecart@postgres:5432/oncecart?sslmode=disable
  ADMIN_API_KEY: ${ADMIN_API_KEY:-compose-admin-key-not-secret}
  PUBLIC_URL: http://127.0.0.1:8080
  REDIS_URL: ${REDIS_URL:-}
  KAFKA_BROKERS: ${KAFKA_BROKERS:-}

services:
  oncecart:
    build: .
    command: [serve, --listen, ":8080"]
    environment: *settings
    ports: ["127.0.0.1:8080:8080"]
    restart: on-failure
    stop_grace_period: 45s # Time to finish the requests in flight.
    depends_on:
      seed: { condition: service_completed_successfully }
      sandbox: { condition: service_started }
      redis: { condition: service_started, required: false }
      kafka: { condition: service_started, required: false }

  # Migrates, loads the sample shop unless it is already there, and exits.
  seed:
    build: .
    command: [seed]
    environment: *settings
    depends_on:
      postgres: { condition: service_healthy }

  sandbox:
    build: .
    command:
      - sandbox
      - --listen=:12111
      - --public-url=http://127.0.0.1:12111
      - --webhook-url=http://oncecart:8080/v1/webhooks/stripe
      - --state=/data/sandbox.state
    environment: *sandbox-secrets
    ports: ["127.0.0.1:12111:12111"]
    volumes: ["sandbox:/data"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: oncecart
      POSTGRES_PASSWORD: oncecart
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the image's set-up phase already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=oncecart]
      interval: 2s
      retries: 30

  redis:
    profiles: [redis]
    image: redis:7
    command: [redis-server, --save, ""] # Losing Redis loses no guarantee.

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.0.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]

volumes:
  postgres:
  sandbox:
  kafka:
