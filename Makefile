MVN := mvn -B -f java/pom.xml
CARGO_FLAGS := --manifest-path native/Cargo.toml --release --locked --workspace
GENERATOR := --manifest-path bench/nexmark/generator/Cargo.toml

.PHONY: build demo bench bench-build test lint format clean

build:
	$(MVN) -DskipTests package

# The Java tests mostly wait for servers, so two modules run at a time.
test:
	cargo test $(CARGO_FLAGS)
	$(MVN) --threads 2 verify

demo: bench-build
	bench/nexmark/run demo

# For example: make bench ARGS="q0 q2 --object-reuse"
bench: bench-build
	bench/nexmark/run $(ARGS)

bench-build:
	@echo "Building. The first time, Cargo takes about ten minutes on two cores."
	$(MVN) --quiet -Dmaven.test.skip package --also-make --projects flink-1.20-fluss-0.9.1,flink-1.20-fluss-1.0.0,../bench/nexmark

# javac's own lints run in every build.
lint:
	cargo fmt --manifest-path native/Cargo.toml --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- --deny warnings
	cargo fmt $(GENERATOR) --check
	cargo clippy $(GENERATOR) --release --locked -- --deny warnings
	$(MVN) spotless:check
	shellcheck .ci/run bench/nexmark/run java/cluster/install-seaweedfs

format:
	cargo fmt --manifest-path native/Cargo.toml --all
	cargo fmt $(GENERATOR)
	$(MVN) spotless:apply

clean:
	cargo clean --manifest-path native/Cargo.toml
	$(MVN) clean
