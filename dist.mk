.PHONY: dist image

DIST ?= dist
# From the newest tag that begins with v, unless VERSION gives it.
RELEASE = $(patsubst v%,%,$(or $(VERSION),$(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null),0.0.0-dev))
GORELEASER = $(or $(shell command -v goreleaser),$(shell scripts/conda-package goreleaser-2.11.2 goreleaser=2.11.2)/goreleaser)

dist:
	@echo '$(RELEASE)' | grep -Eq '^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[0-9A-Za-z.-]+)?$$' || \
		{ echo "dist: Helm refuses a plugin of version '$(RELEASE)'; give one such as VERSION=1.2.3" >&2; exit 1; }
	VERSION='$(RELEASE)' '$(GORELEASER)' release --snapshot --clean --skip=sbom,sign --parallelism 1 --timeout 2h
	mkdir -p '$(DIST)'
	mv bin/goreleaser/driftscan-$(RELEASE)-* '$(DIST)/'

image: export PLATFORMS ?= linux/amd64 linux/arm64
image: dist
	scripts/image '$(RELEASE)' '$(DIST)' $(PLATFORMS)
