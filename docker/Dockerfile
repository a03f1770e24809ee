FROM python:3.11-slim AS base
ENV PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    ORT_DISABLE_TELEMETRY=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    HF_HOME=/cache/huggingface \
    METASENSE_CACHE=/cache/metasense
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 10001 metasense \
    && install -d -o metasense /cache /stores

# The stages below copy the wheel, because Buildah 1.28 cannot mount a stage that it has cached.
FROM base AS wheel
WORKDIR /source
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY app app
COPY store store
COPY trainer trainer
RUN pip wheel --no-deps --wheel-dir /wheel .

FROM base AS train
# Flags for pip that pick torch's build, such as --index-url for the smaller CPU one.
ARG TORCH_PIP_FLAGS=""
RUN pip install $TORCH_PIP_FLAGS torch
COPY --from=wheel /wheel /wheel
RUN pip install "$(echo /wheel/*.whl)[train,wordnet]"
USER metasense
WORKDIR /stores
ENTRYPOINT ["metasense"]
CMD ["train", "default", "--out", "/stores/metasense.h5"]

FROM base AS serve
COPY --from=wheel /wheel /wheel
RUN pip install "$(echo /wheel/*.whl)[japanese,wordnet]"
USER metasense
ENV METASENSE_HOST=0.0.0.0
EXPOSE 8000
# The first start downloads the encoder, hence the long start period. Unlike urllib, http.client
# ignores http_proxy.
HEALTHCHECK --interval=5s --start-period=600s \
    CMD ["python", "-c", "import http.client, os; port = os.environ.get('METASENSE_PORT', ''); c = http.client.HTTPConnection('127.0.0.1', int(port) if port.isdecimal() else 8000, timeout=5); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["metasense"]
CMD ["serve"]
