SHELL := bash
# A build is too short for the optimizing compiler to pay.
export MAVEN_OPTS := -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $(MAVEN_OPTS)
MVN := mvn -B --no-transfer-progress -f java/pom.xml
CARGO_FLAGS := --manifest-path native/Cargo.toml --release --locked
GENERATOR := --manifest-path bench/nexmark/generator/Cargo.toml
ON_FIRST_JAR := verify --also-make --projects dist/flink-1.20-fluss-0.9.1 -Dfailsafe.failIfNoSpecifiedTests=false
BENCH_MODULES := --quiet -Dmaven.test.skip --also-make \
	--projects dist/flink-1.20-fluss-0.9.1,dist/flink-1.20-fluss-1.0.0,../bench/nexmark
DEMO_CRATES := --package=fluss-flink-jni --no-default-features
DEMO_MODULES := --quiet -Dmaven.test.skip -Dkernel.skip -Doutput.folder=target/demo --also-make \
	--projects dist/flink-1.20-fluss-0.9.1,../bench/nexmark
SCRIPTS := .ci/* bench/nexmark/run java/testing/cluster/install-* native/build-with-progress \
	native/configure-openssl native/fuzz/instrument native/fuzz/run release/*
SELECTION := -Dskipped.tag=exhaustive
VERIFY = verify -Dcluster.tests.skip $(SELECTION)
SEED := $(shell echo $$((RANDOM * 32768 + RANDOM)))
SEEDED := *DifferentialIT,AllTiersIT,RandomizedIT,BinaryRowIT,LocalHistoryIT,FilterIT,PaimonIT,IcebergIT,KernelIT,KernelLakeIT
MINUTES := 20
# It lies outside the checkout, so that the tests can only find the package that was installed.
VENV := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fluss-flink-native/python
PYTHON_SOURCES := native/python bench/python
FUZZ_SECONDS := 600
TIMED = TIMEFORMAT='Time of $@: %0R s'; time

.PHONY: build install library test test-all test-rust test-cluster test-suites test-jars test-python \
	test-first-jar test-other-jars test-seeded test-servers test-containers \
	python python-tools soak fuzz valgrind demo demo-library demo-classes playground bench bench-build bench-classes lint format clean

build: library
	$(MVN) -DskipTests package

# Puts the jars into the local Maven repository.
install: library
	$(MVN) -Dmaven.test.skip install --also-make --projects "$$(cd java && echo dist/flink-* | tr ' ' ,)"

library:
	@native/build-with-progress $(CARGO_FLAGS)

# Many tests mostly wait, so others run beside them, as far as 12 GB of memory allow. Only one Maven
# at a time may build a module.
test:
	$(MAKE) --jobs 2 library test-servers
	$(MAKE) --jobs 3 --assume-old test-servers test-other-jars test-python test-rust $(BESIDE_SUITES)
	$(MAKE) test-first-jar

test-all:
	$(MAKE) test-cluster
	$(MAKE) test SELECTION="'-Dmatrix.tags=every-flink | every-connector | full-matrix'"

# Every test that draws its input at random, for example: make test-seeded SEED=12345
test-seeded: export FLUSS_TEST_SEED = $(SEED)
test-seeded:
	@echo "The seed is $(SEED). To repeat this run: make test-seeded SEED=$(SEED)"
	$(MAKE) test-rust test-python
	$(MVN) $(ON_FIRST_JAR) -Dcluster.tests.skip -Dfluss.test.seed=$(SEED) -Dit.test='$(SEEDED)' \
		-Dtest.jvms=1 -Dtest.jvms.reused=true

test-rust:
	@$(TIMED) cargo test $(CARGO_FLAGS) --config native/checked.toml

test-cluster:
	@$(TIMED) $(MVN) verify --also-make --projects testing/cluster

test-suites:
	@$(TIMED) $(MVN) $(VERIFY) -Dfirst.jar.skipITs --also-make --projects testing/fluss-suites

test-jars:
	@$(TIMED) $(MVN) $(VERIFY) --projects '!testing/fluss-suites'

test-first-jar:
	@$(TIMED) $(MVN) $(VERIFY) --also-make --projects dist/flink-1.20-fluss-0.9.1

# It includes Fluss's suites.
test-other-jars:
	@$(TIMED) $(MVN) $(VERIFY) -Dfirst.jar.skipITs --threads 2

python-tools:
	@python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --no-compile --requirement native/python/tests/requirements.txt

# pip builds and installs a folder anew each time.
python: python-tools
	$(VENV)/bin/pip install "./native/python[pandas,duckdb,datafusion,polars,ray]" --quiet

test-servers:
	@$(MVN) --quiet compile --projects testing/catalogs,testing/cluster

test-python: python test-servers
	@$(TIMED) $(VENV)/bin/pytest native/python/tests $(ARGS)

test-containers:
	$(MVN) $(ON_FIRST_JAR) --activate-profiles containers -Dit.test=EndToEndIT

soak:
	$(MVN) $(ON_FIRST_JAR) -Dit.test=Soak -Dsoak.minutes=$(MINUTES) -Dtest.deadline.seconds=0

fuzz:
	native/fuzz/run $(FUZZ_SECONDS)

# The tests that reach unsafe code: the export to Java, and the decoders' offsets.
valgrind:
	cargo test $(CARGO_FLAGS) --lib --test formats --test merge \
		--config 'target."cfg(unix)".runner = "valgrind --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"' \
		-- --skip remote:: export:: log:: rows::

# Its library reads no lakes. So that and its jar go into folders named demo, beside the real ones.
demo:
	@$(MAKE) --no-print-directory --jobs 2 demo-library demo-classes
	@echo "Packing the jar."
	@$(MVN) $(DEMO_MODULES) -Dcargo.options='$(DEMO_CRATES) --target-dir=target/demo' package
	bench/nexmark/run demo

demo-library:
	@CARGO_TARGET_DIR=$(CURDIR)/native/target/demo native/build-with-progress $(CARGO_FLAGS) $(DEMO_CRATES)

demo-classes:
	@$(MVN) $(DEMO_MODULES) -Dcargo.skip package

playground: bench-build
	bench/nexmark/run playground

# For example: make bench ARGS="q0 q2 --object-reuse"
bench: bench-build python
	bench/nexmark/run --python $(VENV)/bin/python $(ARGS)

# Maven compiles while Cargo does, which ends on one core.
bench-build:
	@$(MAKE) --no-print-directory --jobs 2 library bench-classes
	@echo "Packing the jars."
	@$(MVN) $(BENCH_MODULES) package

bench-classes:
	@$(MVN) $(BENCH_MODULES) -Dcargo.skip compile

# javac's own lints run in every build.
lint: python-tools
	cargo fmt --manifest-path native/Cargo.toml --all --check
	@$(TIMED) cargo clippy $(CARGO_FLAGS) --workspace --all-targets --all-features -- --deny warnings
	cargo fmt $(GENERATOR) --check
	cargo clippy $(GENERATOR) --release --locked -- --deny warnings
	$(MVN) spotless:check
	$(VENV)/bin/ruff format --check $(PYTHON_SOURCES)
	$(VENV)/bin/ruff check $(PYTHON_SOURCES)
	$(VENV)/bin/mypy --strict native/python/fluss_scan bench/python
	shellcheck --external-sources $(SCRIPTS)
	actionlint

format: python-tools
	cargo fmt --manifest-path native/Cargo.toml --all
	cargo fmt $(GENERATOR)
	$(MVN) spotless:apply
	$(VENV)/bin/ruff format $(PYTHON_SOURCES)

clean:
	cargo clean --manifest-path native/Cargo.toml
	$(MVN) clean
