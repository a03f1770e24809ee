# docker compose up                     the service, at http://127.0.0.1:8000
# docker compose run --rm train         the trainer, into the volume `stores`
# docker compose up --build gateway     two replicas behind nginx, at http://127.0.0.1:8080
name: metasense

x-service: &service
  build:
    context: .
    dockerfile: docker/Dockerfile
    target: serve
  environment:
    METASENSE_STORE: ${METASENSE_STORE:-}
    METASENSE_MODEL: ${METASENSE_MODEL:-}
    METASENSE_WORKERS: ${METASENSE_WORKERS:-}
    METASENSE_API_KEY: ${METASENSE_API_KEY:-}
    METASENSE_CORS_ORIGINS: ${METASENSE_CORS_ORIGINS:-}
  volumes:
    - cache:/cache
    - stores:/stores:ro
  restart: unless-stopped
  stop_grace_period: 60s

services:
  metasense:
    <<: *service
    ports: ["${METASENSE_PUBLISH:-127.0.0.1:8000}:8000"]

  train:
    profiles: [train]
    build:
      context: .
      dockerfile: docker/Dockerfile
      target: train
      args:
        TORCH_PIP_FLAGS: ${TORCH_PIP_FLAGS:-}
    volumes:
      - cache:/cache
      - stores:/stores

  replica-1: &replica
    <<: *service
    profiles: [replicas]
  replica-2: *replica

  gateway:
    profiles: [replicas]
    image: nginxinc/nginx-unprivileged:stable-alpine
    ports: ["${METASENSE_GATEWAY_PUBLISH:-127.0.0.1:8080}:8080"]
    command: [sh, /gateway/start.sh]
    volumes:
      - ./docker/gateway.sh:/gateway/start.sh:ro
      - ./docker/nginx.conf:/gateway/nginx.conf:ro
    depends_on:
      replica-1: {condition: service_healthy, restart: true}
      replica-2: {condition: service_healthy, restart: true}
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  cache:
  stores:
