# Targets: cpu (the default), gpu and train. See docs/guides/docker.md.

# Debian, or a relative of it, whose python3 is 3.11 or newer.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS python
RUN apt-get update -q \
    && DEBIAN_FRONTEND=noninteractive \
       apt-get install -qy --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/composight
ENV PATH=/opt/composight/bin:$PATH \
    COMPOSIGHT_CACHE=/cache


FROM python AS cpu-packages
ARG EXTRAS=heic
COPY . /source
RUN --mount=type=cache,target=/root/.cache/pip pip install "/source[cpu${EXTRAS:+,$EXTRAS}]"


FROM cpu-packages AS builtin-model
# The download and the exported backbone are kept for the next build.
RUN --mount=type=cache,id=composight,target=/kept \
    folder=$(python -c 'from composight_cli.opening import builtin_folder; print(builtin_folder())') \
    && COMPOSIGHT_CACHE=/kept HF_HOME=/kept/huggingface composight init --out "$folder"


# CUDA and cuDNN come as wheels, and the container runtime brings the driver.
FROM python AS gpu-packages
ARG EXTRAS=heic
COPY . /source
RUN --mount=type=cache,target=/root/.cache/pip pip install "/source[gpu${EXTRAS:+,$EXTRAS}]"


FROM python AS train-packages
ARG EXTRAS=heic
COPY . /source
RUN --mount=type=cache,target=/root/.cache/pip pip install "/source[cpu,train${EXTRAS:+,$EXTRAS}]"


FROM python AS runtime
# Group 0 may write, since that is the group of any other user id given with --user.
RUN useradd --uid 10001 --create-home composight \
    && install -d -o composight -g 0 -m 775 /data /cache /work
# Not COMPOSIGHT_MODEL: with that, a rebuilt image would replace the model that a gallery has.
COPY --from=builtin-model --chown=10001:0 /cache/models /cache/models
ENV COMPOSIGHT_DATA=/data \
    COMPOSIGHT_HOST=0.0.0.0 \
    COMPOSIGHT_PORT=8000
USER 10001
WORKDIR /work
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m CMD ["python", "-c", "\
import http.client, os, sys; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['COMPOSIGHT_PORT'])); \
server.request('GET', '/readyz'); \
sys.exit(server.getresponse().status != 200)"]
ENTRYPOINT ["composight"]
CMD ["serve"]


FROM runtime AS train
COPY --from=train-packages /opt/composight /opt/composight
ENV HF_HOME=/cache/huggingface
VOLUME /cache


FROM runtime AS gpu
COPY --from=gpu-packages /opt/composight /opt/composight
ENV COMPOSIGHT_DEVICE=cuda


FROM runtime AS cpu
COPY --from=cpu-packages /opt/composight /opt/composight
