# Build it from the top of the tree. compose.yaml has the privileges that it runs with.
ARG BASE=debian:12-slim

FROM $BASE AS build
COPY packaging/packages packaging/packages.txt /source/packaging/
RUN /source/packaging/packages install build deb
COPY . /source
# For npm, which fetches the web page's libraries. WITH_PAGE=no leaves those out.
ARG WITH_PAGE
ARG NPM_CONFIG_REGISTRY
ARG NODE_EXTRA_CA_CERTS
RUN /source/packaging/build-deb /out && /source/packaging/packages list web proxy container >/out/extras

FROM $BASE
COPY --from=build /out /tmp/package
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        $(cat /tmp/package/extras) /tmp/package/*.deb && \
    rm -rf /tmp/package /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY packaging/container/entrypoint /usr/local/bin/squashbox-entrypoint
COPY packaging/container/healthcheck /usr/local/bin/squashbox-healthcheck
COPY packaging/container/copy-keys /usr/local/bin/squashbox-copy-keys

ENV SQUASHBOX_HOME=/var/lib/squashbox
VOLUME /var/lib/squashbox
EXPOSE 3000
HEALTHCHECK --start-period=10m CMD ["squashbox-healthcheck"]
ENTRYPOINT ["tini", "--", "squashbox-entrypoint"]
CMD ["squashbox", "serve"]
