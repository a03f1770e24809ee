# Gives the trainer a GPU:
#   docker compose -f docker-compose.yml -f docker/gpu.yml run --rm train
services:
  train:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
