# build/make runs these targets on a machine that lacks make, Go or Node.
export PATH := $(CURDIR)/.tools:$(CURDIR)/.tools/go/bin:$(CURDIR)/.tools/node/bin:$(PATH)
export CGO_ENABLED := 1
# Property tests draw the same cases on each run, unless another seed is given.
export RAPID_SEED ?= 1

WAILS_VERSION := v2.17.8
LINT_VERSION  := v2.16.0
MODULES       := frontend/node_modules/.package-lock.json

.PHONY: build engine run test lint bench bench-window faults eval integration package install bindings

build: .tools/wails $(MODULES)
	build/setup.sh window
	cd frontend && npm run --silent build
	wails build -m -s -skipbindings -nosyncgomod -ldflags '-s -w'
	$(MAKE) engine

engine:
	go build -ldflags '-s -w' -o build/bin/systole ./backend/cmd/systole

run: build
	build/bin/systole-desktop

# `make lint` runs go vet, which would otherwise analyze every dependency again for each run below.
test: $(MODULES) backend/client/mcpserver/testdata/node_modules/.package-lock.json
	build/setup.sh test
	go test -vet=off -timeout 30m ./...
	go test -vet=off -timeout 30m -race -short ./backend/engine/... ./backend/service/...
	cd frontend && npm test && npm run e2e

lint: .tools/golangci-lint $(MODULES)
	build/setup.sh window
	golangci-lint run ./...
	cd frontend && npm run lint && npm run typecheck

# ONLY picks benchmarks by name: make bench ONLY=tokens
# The program is first dropped from the page cache, as after a reboot: how the linker left it there changes its PSS.
bench: engine
	sync build/bin/systole && dd if=build/bin/systole iflag=nocache count=0 status=none
	go run ./backend/cmd/bench build/bin/systole $(ONLY)

bench-window: build
	build/setup.sh bench
	cd frontend && npm run --silent bench

# A year of faults and 500 crashes; `make test` runs short forms of both.
faults:
	SYSTOLE_DAYS=365 go test -v -timeout 1h -run FaultInjectionSoak ./backend/engine
	SYSTOLE_KILLS=500 go test -v -timeout 1h -run 'TestCrashRecovery|TestDisk_|TestLimit_' ./backend/cmd/systole

# Needs a real model: make eval EVAL_URL=http://127.0.0.1:8080/v1 EVAL_MODEL=name
eval:
	go run ./backend/cmd/eval

# Runs beats against real Ollama and llama.cpp servers; docs/models.md lists its variables.
integration: engine
	build/integration/run.sh -run '$(ONLY)'

package: build
	build/package/all.sh

PREFIX ?= $(HOME)/.local
install:
	build/package/install.sh "$(DESTDIR)$(PREFIX)"

# Run after a change to a command definition, its types or a bound method.
bindings: .tools/wails
	go run ./backend/cmd/apigen
	wails generate module

.tools/wails:
	GOBIN=$(CURDIR)/.tools go install github.com/wailsapp/wails/v2/cmd/wails@$(WAILS_VERSION)

.tools/golangci-lint:
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

%/node_modules/.package-lock.json: %/package-lock.json
	build/setup.sh node
	cd $* && npm ci
