# A portal, a worker and PostgreSQL. Set POSTGRES_PASSWORD first: see docs/operations.md.
x-millrace: &millrace
  build: .
  init: true
  restart: unless-stopped
  # Requests in hand get 25 seconds.
  stop_grace_period: 30s
  # Any further settings, such as those for single sign-on, or for files in S3.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://millrace@database/millrace
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
  volumes:
    - data:/data
    - backups:/backups
  depends_on:
    database:
      condition: service_healthy

services:
  portal:
    <<: *millrace
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *millrace
    command: worker
    healthcheck:
      disable: true

  database:
    # The version of the image's pg_dump.
    image: postgres:15-bookworm
    restart: unless-stopped
    command: postgres -c max_connections=200 -c max_locks_per_transaction=1024 -c log_min_error_statement=panic
    # Parallel joins overflow the usual 64 MB.
    shm_size: 1gb
    environment:
      POSTGRES_USER: millrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server opens only once it has been set up.
      test: pg_isready -h 127.0.0.1 -U millrace
      interval: 2s
      retries: 60

volumes:
  data:
  backups:
  database:
