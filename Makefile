SHELL := bash
export CGO_ENABLED := 0

STAMP := github.com/driftscan/driftscan/internal/version.stamp
LDFLAGS := $(if $(VERSION),-ldflags '-X $(STAMP)=$(VERSION)')

.PHONY: build demo test test-packaging race lint bench bench-commands profile record-demo test-programs

build:
	go build $(LDFLAGS) -o bin/driftscan ./cmd/driftscan

# The demo has drifted on purpose. An incomplete scan still fails.
demo: build
	cat testdata/demo/*.yaml testdata/demo-argocd/*.yaml | \
		bin/driftscan scan --from - --desired testdata/demo-history/helmfile.yaml --cluster-name demo --fail-on none

test: test-programs
	@go run ./internal/suites/testcluster/share scripts/test -skip '$(PACKAGING)' $(TESTFLAGS)

# These tests build releases and an image, which takes long and needs more programs.
PACKAGING := ^TestPackaging
test-packaging: test-programs
	@set -o pipefail; go test -json -timeout 30m ./internal/suites/shiptest -run '$(PACKAGING)' $(TESTFLAGS) | scripts/test-report

# The race detector needs cgo, and so a C compiler.
race: test-programs
	CGO_ENABLED=1 go test -race $(TESTFLAGS) $$(go list ./... | grep -v /internal/suites/)
	CGO_ENABLED=1 go test -race $(TESTFLAGS) -run TestAFleet ./internal/suites/fleettest

lint:
	golangci-lint run ./...

bench:
	go test -short -p 1 -run '^$$' -bench . -benchmem ./...

RELEASES ?= 200
BENCHTIME ?= 2s
SEED ?= 1
bench-commands: test-programs
	etcd=$$(scripts/current-etcd) && TEST_ASSET_ETCD=$$etcd go test ./internal/suites/fleettest -timeout 60m -run '^$$' \
		-bench 'Commands/($(FLEETS))/($(ROWS))' -benchtime $(BENCHTIME) -releases $(RELEASES) -seed $(SEED)

profile: test-programs
	mkdir -p bin && etcd=$$(scripts/current-etcd) && TEST_ASSET_ETCD=$$etcd go test ./internal/suites/fleettest -run '^$$' \
		-bench Scan -benchtime 20x -releases $(RELEASES) -seed $(SEED) -scanprofile '$(CURDIR)/bin/scan.pprof'
	go tool pprof -top -cum -nodecount 80 bin/scan.pprof

record-demo: test-programs
	go test ./internal/suites/e2e -count 1 -v -run '^TestDemoHistory$$' -record

test-programs:
	@scripts/test-programs

include dist.mk
