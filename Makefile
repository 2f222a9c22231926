HDFS_PORT ?= 19000
SOAK ?= 10m
LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)/golangci-lint

.PHONY: build demo test test-jobs fuzz lint bench hdfs tools

build:
	CGO_ENABLED=0 go build -trimpath -o bin/jarfs ./cmd/jarfs

demo: build
	@scripts/need fuse3 jdk
	@scripts/demo

# -count=1: the test cache can't see a change in the binary, the JVM or the kernel.
test: tools
	go test -count=1 -timeout 40m -skip '^TestJob' $(TESTFLAGS) ./...

# MapReduce and Spark jobs on a real YARN, which take minutes.
test-jobs: tools
	go test -count=1 -timeout 20m -run '^TestJob' $(TESTFLAGS) ./integration

# Readers, JVMs and writers on an HDFS that restarts. The test has its own deadlines.
.PHONY: soak
soak:
	@scripts/need gcc fuse3 jdk maven rsync
	go test -race -count=1 -timeout 0 -v -run '^TestSoak$$' ./integration -soak $(SOAK)

# Each fuzz target in turn. `make test` runs only their seeds, and what is in testdata/fuzz.
FUZZTIME ?= 30s
fuzz:
	@set -e; grep -rEo --include='*_test.go' '^func Fuzz\w+' . | sed -E 's,/[^/]*:func , ,' | while read -r dir name; do \
		echo "$$dir $$name"; go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(FUZZFLAGS) "$$dir"; done

lint: $(LINT)
	go mod tidy -diff
	go build ./...
	go vet ./...
	$(LINT) run

$(LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: build
	@scripts/need fuse3 jdk maven pip rclone unzip
	go run ./integration/cmd/bench bin/jarfs

# Built first, since `go run` would not pass on a SIGTERM.
hdfs:
	@scripts/need jdk maven
	@go build -o bin/hdfs ./integration/cmd/hdfs
	@exec bin/hdfs -port $(HDFS_PORT)

tools:
	@scripts/need fuse3 jdk jdk25 maven pip rsync curl unzip ss krb5
