SHELL := bash
# A build is too short for the optimizing compiler to pay.
export MAVEN_OPTS := -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $(MAVEN_OPTS)
MVN := mvn -B --no-transfer-progress -f java/pom.xml
PACKAGES := --workspace
CARGO_FLAGS := --manifest-path native/Cargo.toml --release --locked $(PACKAGES)
GENERATOR := --manifest-path bench/nexmark/generator/Cargo.toml
ON_FIRST_JAR := verify --also-make --projects dist/flink-1.20-fluss-0.9.1 -Dfailsafe.failIfNoSpecifiedTests=false
BENCH_MODULES := --quiet -Dmaven.test.skip --also-make \
	--projects dist/flink-1.20-fluss-0.9.1,dist/flink-1.20-fluss-1.0.0,../bench/nexmark
SCRIPTS := .ci/* bench/nexmark/run java/testing/cluster/install-* native/build-with-progress \
	native/configure-openssl native/fuzz/instrument native/fuzz/run release/*
MINUTES := 20
FUZZ_SECONDS := 600
TIMED = TIMEFORMAT='Time of $@: %0R s'; time

.PHONY: build install library test test-all test-rust test-cluster test-suites test-jars test-containers \
	soak fuzz valgrind demo playground bench bench-build bench-classes lint format clean

# Scripts may look for the jars and the command in java/MODULE/target, so that is a link to them.
build: library
	$(MVN) -DskipTests package
	@cd java && for module in dist/flink-* build/native-library; do link=$${module#*/}/target; \
		rm -rf "$$link" && mkdir -p "$${link%/*}" && ln -s "../$$module/target" "$$link"; done

# Puts the jars into the local Maven repository.
install: library
	$(MVN) -Dmaven.test.skip install --also-make --projects "$$(cd java && echo dist/flink-* | tr ' ' ,)"

library:
	@native/build-with-progress $(CARGO_FLAGS)

# The tests of the test cluster and Fluss's suites mostly wait, so the compilers work beside them.
test:
	$(MAKE) --jobs 2 library test-cluster
	$(MAKE) --jobs 2 test-suites test-rust $(BESIDE_SUITES)
	$(MAKE) test-jars

test-all:
	$(MAKE) test MATRIX="'-Dmatrix.tags=every-flink | every-connector'"

test-rust:
	@$(TIMED) cargo test $(CARGO_FLAGS) --config native/checked.toml

test-cluster:
	@$(TIMED) $(MVN) verify --also-make --projects testing/cluster

# The jar's module runs no test here, and Maven would take its last result for this run's.
test-suites:
	@rm -f java/dist/*/target/failsafe-reports/failsafe-summary.xml
	@$(TIMED) $(MVN) verify --also-make --projects testing/fluss-suites -Dcluster.tests.skip \
		-Dit.test='org/apache/fluss/**/Native*IT' -Dfailsafe.failIfNoSpecifiedTests=false

test-jars:
	@$(TIMED) $(MVN) --threads 3 verify --projects '!testing/fluss-suites' -Dcluster.tests.skip $(MATRIX)

test-containers:
	$(MVN) $(ON_FIRST_JAR) --activate-profiles containers -Dit.test=EndToEndIT

soak:
	$(MVN) $(ON_FIRST_JAR) -Dit.test=Soak -Dsoak.minutes=$(MINUTES) -Dtest.deadline.seconds=0

fuzz:
	native/fuzz/run $(FUZZ_SECONDS)

# The tests that reach unsafe code: the export to Java, and the decoders' offsets.
valgrind:
	cargo test $(CARGO_FLAGS) --lib --test formats \
		--config 'target."cfg(unix)".runner = "valgrind --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"' \
		-- --skip remote:: export:: log:: rows::

# The demo does not run the kernel.
demo:
	@$(MAKE) --no-print-directory bench-build PACKAGES=--package=fluss-flink-jni KERNEL=-Dkernel.skip
	bench/nexmark/run demo

playground: bench-build
	bench/nexmark/run playground

# For example: make bench ARGS="q0 q2 --object-reuse"
bench: bench-build
	bench/nexmark/run $(ARGS)

# Maven compiles while Cargo does, which ends on one core.
bench-build:
	@$(MAKE) --no-print-directory --jobs 2 library bench-classes
	@echo "Packing the jars."
	@$(MVN) $(BENCH_MODULES) $(KERNEL) package

bench-classes:
	@$(MVN) $(BENCH_MODULES) -Dcargo.skip package

# javac's own lints run in every build.
lint:
	cargo fmt --manifest-path native/Cargo.toml --all --check
	@$(TIMED) cargo clippy $(CARGO_FLAGS) --all-targets --all-features -- --deny warnings
	cargo fmt $(GENERATOR) --check
	cargo clippy $(GENERATOR) --release --locked -- --deny warnings
	$(MVN) spotless:check
	shellcheck --external-sources $(SCRIPTS)
	actionlint

format:
	cargo fmt --manifest-path native/Cargo.toml --all
	cargo fmt $(GENERATOR)
	$(MVN) spotless:apply

clean:
	cargo clean --manifest-path native/Cargo.toml
	$(MVN) clean
