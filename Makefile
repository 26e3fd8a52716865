VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.DEFAULT_GOAL := help
.PHONY: run test crash bench mutants lint build dist help

run: build ## Open the demo shop. Flags go in ARGS: make run ARGS=--reset
	@scripts/tools.sh postgres || echo "The demo will download PostgreSQL instead."
	@exec bin/oncecart demo $(ARGS)

test: ## Run the tests with the race detector. Some only: make test ARGS=./internal/once/...
	@scripts/test.sh $(ARGS)

crash: build ## Shop while everything fails, then check the books. Takes SEED= and CHECKOUTS=
	@scripts/tools.sh redis-server
	@scripts/tools.sh postgres || echo "The test will download PostgreSQL instead."
	@go build -o bin/ ./cmd/loadtest
	@exec bin/loadtest crash $(if $(SEED),--seed $(SEED)) $(if $(CHECKOUTS),--checkouts $(CHECKOUTS)) $(ARGS)

bench: build ## Measure the checkout. FULL=1 adds the long measures, and PROFILES=DIR saves CPU profiles
	@scripts/tools.sh postgres || echo "The benchmark will download PostgreSQL instead."
	@go build -o bin/ ./cmd/loadtest
	@$(if $(PROFILES),go build -tags profile -o bin/oncecart-profile ./cmd/oncecart)
	@exec bin/loadtest bench $(if $(filter 1,$(FULL)),--full) $(if $(PROFILES),--binary bin/oncecart-profile --profiles $(PROFILES)) $(ARGS)

mutants: ## Remove each guard in turn, and see a test fail. Some only: make mutants ARGS="-v order-lock"
	@scripts/tools.sh postgres || echo "The run will download PostgreSQL instead."
	@go build -o bin/ ./internal/dev/mutants
	@exec bin/mutants $(ARGS)

lint: ## Check the Go, JavaScript, CSS, shell and deployment files
	@scripts/lint.sh

build: ## Build bin/oncecart
	go build -ldflags "-X main.version=$(VERSION)" -o bin/ ./cmd/oncecart

dist: ## Build archives for Linux, macOS and Windows into dist/, with checksums
	@scripts/dist.sh "$(VERSION)" $(PLATFORMS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
