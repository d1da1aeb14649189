MVN := mvn -B -f java/pom.xml
CARGO_FLAGS := --manifest-path native/Cargo.toml --release --locked --workspace
GENERATOR := --manifest-path bench/nexmark/generator/Cargo.toml
ON_FIRST_JAR := verify --also-make --projects flink-1.20-fluss-0.9.1 -Dfailsafe.failIfNoSpecifiedTests=false
SCRIPTS := .ci/run bench/nexmark/run java/cluster/install-* native/fuzz/instrument native/fuzz/run release/*
MINUTES := 20
FUZZ_SECONDS := 600

.PHONY: build test test-containers soak fuzz valgrind demo bench bench-build lint format clean

build:
	$(MVN) -DskipTests package

# The Java tests mostly wait for servers, so two modules run at a time.
test:
	cargo test $(CARGO_FLAGS)
	$(MVN) --threads 2 verify

test-containers:
	$(MVN) $(ON_FIRST_JAR) --activate-profiles containers -Dit.test=EndToEndIT

soak:
	$(MVN) $(ON_FIRST_JAR) -Dit.test=Soak -Dsoak.minutes=$(MINUTES) -Dtest.reruns=0 -Dtest.deadline.seconds=0

fuzz:
	native/fuzz/run $(FUZZ_SECONDS)

# The tests that reach unsafe code: the export to Java, and the decoders' offsets.
valgrind:
	cargo test $(CARGO_FLAGS) --lib \
		--config 'target."cfg(unix)".runner = "valgrind --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"' \
		-- export:: log::tests rows::tests

demo: bench-build
	bench/nexmark/run demo

# For example: make bench ARGS="q0 q2 --object-reuse"
bench: bench-build
	bench/nexmark/run $(ARGS)

bench-build:
	@echo "Building. The first time, Cargo takes about twenty minutes on two cores."
	$(MVN) --quiet -Dmaven.test.skip package --also-make --projects flink-1.20-fluss-0.9.1,flink-1.20-fluss-1.0.0,../bench/nexmark

# javac's own lints run in every build.
lint:
	cargo fmt --manifest-path native/Cargo.toml --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets --all-features -- --deny warnings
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
