CARGO ?= cargo
PREFIX ?= $(HOME)/.local
# Where lint, the tests and the benchmarks keep what they install.
TOOLS ?= .tools
TARGET := $(or $(CARGO_TARGET_DIR),target)
BINARY := $(TARGET)/release/stonemill
# The commands are tested on the release binary, so the library that those tests link need not be optimised.
TEST_ON_BINARY := STONEMILL_BINARY=$(abspath $(BINARY)) $(CARGO) test --locked --config profile.dev.package.stonemill.opt-level=0
# The crates that stonemill is compared with are fully optimised, and choose their vector code when they are compiled.
NATIVE := RUSTFLAGS="-C target-cpu=native" CARGO_PROFILE_RELEASE_OPT_LEVEL=3 CARGO_PROFILE_RELEASE_LTO=true CARGO_TARGET_DIR=$(TARGET)/native $(CARGO)
PYCTD := $(TOOLS)/pyctd/bin/pyctd
FIGURES := python3 -B benches/figures.py $(BINARY) $(TARGET)/native/release/examples/crates-peer $(TOOLS)/oj $(PYCTD) $(TOOLS)/judges
# The fuzz targets are another crate.
OTHER_SOURCES := $(wildcard fuzz/fuzz_targets/*.rs)
SEED ?= 1
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(basename $(notdir $(OTHER_SOURCES)))
# `address` needs a nightly toolchain.
FUZZ_SANITIZER ?= none
BENCH_PACKAGES := python3 isal tabix zstd pigz
# With this set, the judges' tools would compile all their modules at every start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: build help build-tests test test-solutions test-languages test-pyctd test-judges test-formats test-live test-schemas test-cross test-arm test-old-x86 check-systems test-install lint format bench bench-solver bench-sweep bench-paths bench-sets bench-packages bench-scripts bench-infer bench-loadtest bench-io bench-stages fuzz install uninstall

build: ## Build the release binary
	$(CARGO) build --release --locked $(BUILD_OPTIONS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' Makefile

build-tests: ## Compile the tests without running them
	$(CARGO) test --locked --lib --no-run
	$(TEST_ON_BINARY) --test '*' --examples --no-run

test: build ## Run the tests that need only Rust
	$(CARGO) test --locked --lib
	$(TEST_ON_BINARY) --test architecture --test cli --test released --examples
	$(TEST_ON_BINARY) --doc

test-solutions: build ## Stress-test the submissions in data/ (installs g++, Python, PyPy and Java)
	scripts/need-packages g++ python3 pypy3
	command -v javac >/dev/null || scripts/need-packages default-jdk-headless
	$(TEST_ON_BINARY) --test solutions

test-languages: build ## Build and run a program in Go, C#, Haskell, JavaScript and Kotlin (installs them, over 1 GB)
	scripts/need-packages golang-go mono-mcs libmono-system-numerics4.0-cil ghc nodejs kotlin
	$(TEST_ON_BINARY) --test solutions -- --ignored further_languages

test-pyctd: build $(PYCTD) ## Compare the verdicts of scripts with pyctd's (installs it)
	python3 -B tests/pyctd.py $(BINARY) $(PYCTD) $(filter-out data/examples/%,$(wildcard tests/scripts/*.ctd data/*/*.ctd))

test-judges: test-formats test-live ## Both of the next two

test-formats: build ## Load every format of package into the judges' own tools (installs them)
	scripts/install-judges $(TOOLS)/judges
	tests/judges.sh $(BINARY) $(TOOLS)/judges $(notdir $(patsubst %/sample.in,%,$(wildcard data/*/sample.in)))

test-live: build ## Load-test real DMOJ judges (installs them)
	scripts/install-judges $(TOOLS)/judges
	$(TOOLS)/judges/bin/python -B tests/live.py $(BINARY) $(TOOLS)/judges

test-schemas: ## Check the tests of --clics against SCHEMAS, the folder json-schema of the ICPC's ccs-specs (installs jsonschema)
	@test -f "$(SCHEMAS)/submission.json" || { echo "give SCHEMAS=FOLDER" >&2; exit 2; }
	scripts/need-python $(TOOLS)/schemas jsonschema==4.25.1
	rm -f $(TOOLS)/schemas/exchanges
	CLICS_EXCHANGES=$(abspath $(TOOLS))/schemas/exchanges $(CARGO) test --locked --test cli clics -- --skip a_thousand
	$(TOOLS)/schemas/bin/python -B tests/schemas.py "$(SCHEMAS)" $(TOOLS)/schemas/exchanges

test-cross: test-arm test-old-x86 ## Both of the next two

test-arm: ## Run the unit tests and the tool on emulated Arm (installs qemu and a cross compiler)
	tests/arm.sh $(TOOLS)

test-old-x86: build ## Run the binary on an emulated x86 without AVX2 (installs qemu)
	tests/old-x86.sh $(BINARY)

check-systems: ## Type-check the crate for macOS and Windows (installs their standard libraries)
	tests/systems.sh $(TOOLS)

test-install: build ## Install from git and from the packaged crate, and run every command
	tests/install.sh

lint: ## Lint and type-check the Rust, Python and shell (installs ruff, mypy and shellcheck)
	$(CARGO) fmt --check
	rustfmt --check --edition 2024 $(OTHER_SOURCES)
	$(CARGO) clippy --locked --all-targets --test solutions -- -D warnings
	$(CARGO) clippy --locked --no-default-features --features judge -- --cfg fuzzing -D warnings
	$(CARGO) clippy --locked --no-default-features --lib --tests -- -D warnings
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps --document-private-items
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps
	scripts/lint-scripts $(TOOLS)/linters

format: ## Format all Rust sources
	$(CARGO) fmt
	rustfmt --edition 2024 $(OTHER_SOURCES)

bench: build $(TOOLS)/oj/bin/oj $(PYCTD) ## Measure every figure of docs/figures.md (installs its rivals, and needs 4 GB of disk)
	scripts/need-packages g++ fio $(BENCH_PACKAGES)
	scripts/install-judges $(TOOLS)/judges
	$(NATIVE) build --release --locked --no-default-features --example crates-peer
	$(FIGURES)
	$(MAKE) bench-stages

bench-solver: build ## Measure only the solver's tables of docs/figures.md, and the chart
	scripts/need-packages g++ $(BENCH_PACKAGES)
	$(NATIVE) build --release --locked --no-default-features --example crates-peer
	$(FIGURES) --solver

bench-sweep: build ## Measure only the sweep, on the shapes that SEED draws
	scripts/need-packages g++ python3
	$(NATIVE) build --release --locked --no-default-features --example crates-peer
	$(FIGURES) --sweep $(SEED)

bench-paths: build ## Measure only cold, compressed and many files, and the serial parts
	scripts/need-packages $(BENCH_PACKAGES)
	python3 -B benches/paths.py $(BINARY)

bench-sets: build $(TOOLS)/oj/bin/oj ## Measure only run, check any, cut, split and sets of many files
	python3 -B benches/sets.py $(BINARY) $(TOOLS)/oj

bench-packages: build ## Measure only run on a package of many small tests, beside bt run (installs it)
	scripts/install-judges $(TOOLS)/judges
	python3 -B benches/packages.py $(BINARY) $(TOOLS)/judges

bench-scripts: build $(PYCTD) ## Measure only validate and gen with Checktestdata scripts
	scripts/need-packages g++
	python3 -B benches/ctd.py $(BINARY) $(PYCTD)

bench-infer: build ## Measure infer and stress on the Kattis packages in the folders PACKAGES
	@test -n "$(PACKAGES)" || { echo "give PACKAGES=FOLDER" >&2; exit 2; }
	scripts/need-packages g++ python3 pypy3
	python3 -B benches/inference.py $(BINARY) $(PACKAGES)

bench-loadtest: build ## Measure only what loadtest itself uses, with 1,000 submissions in flight
	python3 -B benches/loadtest.py $(BINARY)

bench-io: build ## Measure only bench io beside fio, on the disk of TMPDIR (installs fio)
	scripts/need-packages python3 fio
	python3 -B benches/disk.py $(BINARY)

$(PYCTD):
	scripts/need-python $(TOOLS)/pyctd --only-binary :all: checktestdata==2026.9.2

$(TOOLS)/oj/bin/oj:
	scripts/need-packages g++ zip time
	scripts/need-python $(TOOLS)/oj --only-binary :all: online-judge-tools==11.5.1

bench-stages: ## Run the criterion benchmarks of scanning, counting, the table and writing
	$(NATIVE) bench --locked --bench stages

fuzz: ## Run each of FUZZ_TARGETS for FUZZ_SECONDS (installs cargo-fuzz)
	command -v cargo-fuzz >/dev/null || $(CARGO) install --locked cargo-fuzz
	for target in $(FUZZ_TARGETS); do \
		mkdir -p fuzz/corpus/$$target && \
		$(CARGO) fuzz run --sanitizer $(FUZZ_SANITIZER) $$target fuzz/corpus/$$target tests/regressions tests/scripts -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=10000 -timeout=60 -dict=fuzz/words.dict || exit 1; \
	done

install: build ## Install the binary, manual pages and completions under PREFIX (~/.local)
	mkdir -p "$(DESTDIR)$(PREFIX)"/bin "$(DESTDIR)$(PREFIX)"/share/bash-completion/completions \
		"$(DESTDIR)$(PREFIX)"/share/zsh/site-functions "$(DESTDIR)$(PREFIX)"/share/fish/vendor_completions.d
	install -m 755 $(BINARY) "$(DESTDIR)$(PREFIX)"/bin/stonemill
	$(BINARY) man -o "$(DESTDIR)$(PREFIX)"/share/man/man1
	$(BINARY) completions bash >"$(DESTDIR)$(PREFIX)"/share/bash-completion/completions/stonemill
	$(BINARY) completions zsh >"$(DESTDIR)$(PREFIX)"/share/zsh/site-functions/_stonemill
	$(BINARY) completions fish >"$(DESTDIR)$(PREFIX)"/share/fish/vendor_completions.d/stonemill.fish

uninstall: ## Remove what install put under PREFIX
	cd "$(DESTDIR)$(PREFIX)" && rm -f bin/stonemill share/man/man1/stonemill.1 share/man/man1/stonemill-*.1 \
		share/bash-completion/completions/stonemill share/zsh/site-functions/_stonemill \
		share/fish/vendor_completions.d/stonemill.fish
