# Build it from the top of the tree. compose.yaml has the privileges that it runs with.
ARG BASE=debian:12-slim

FROM $BASE AS build
COPY packaging/packages packaging/packages.txt /source/packaging/
RUN /source/packaging/packages install build deb
COPY . /source
RUN /source/packaging/build-deb /out

FROM $BASE
COPY --from=build /out /tmp/package
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        nginx tini /tmp/package/*.deb && \
    rm -rf /tmp/package /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY packaging/container/entrypoint /usr/local/bin/squashbox-entrypoint

ENV SQUASHBOX_HOME=/var/lib/squashbox SQUASHBOX_LISTEN=0.0.0.0:3000
VOLUME /var/lib/squashbox
EXPOSE 3000
HEALTHCHECK --start-period=10m CMD curl --silent --fail "http://127.0.0.1:${SQUASHBOX_LISTEN##*:}/readyz"
ENTRYPOINT ["tini", "--", "squashbox-entrypoint"]
CMD ["squashbox", "serve"]
