# From the root of the repository:
#   docker build -f deploy/Dockerfile --build-arg VERSION=0.2.0 -t driftscan:0.2.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH GOFLAGS=-trimpath make build VERSION=$VERSION

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /LICENSE
COPY --from=build /src/bin/driftscan /usr/local/bin/driftscan
ENV PATH=/usr/local/bin
# A number, since the kubelet cannot tell from a name that the user is not root.
USER 65532:65532
ENTRYPOINT ["driftscan"]
CMD ["scan"]
