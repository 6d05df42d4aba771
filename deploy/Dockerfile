# From the project's root: docker build --file deploy/Dockerfile --tag newsfold .
FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY stream stream
# The names of extras, separated by commas.
ARG EXTRAS=
RUN python -m venv /opt/newsfold \
    && /opt/newsfold/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home newsfold
COPY --from=build /opt/newsfold /opt/newsfold
ENV PATH=/opt/newsfold/bin:$PATH NEWSFOLD_LOG_FORMAT=json
USER 10001
WORKDIR /home/newsfold
ENTRYPOINT ["newsfold"]
CMD ["worker"]
