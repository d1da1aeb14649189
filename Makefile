MVN := mvn -B -f java/pom.xml
CARGO_FLAGS := --manifest-path native/Cargo.toml --release --locked --workspace

.PHONY: build test lint format clean

build:
	$(MVN) -DskipTests package

test:
	cargo test $(CARGO_FLAGS)
	$(MVN) verify

# javac's own lints run in every build.
lint:
	cargo fmt --manifest-path native/Cargo.toml --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- --deny warnings
	$(MVN) spotless:check
	shellcheck .ci/run

format:
	cargo fmt --manifest-path native/Cargo.toml --all
	$(MVN) spotless:apply

clean:
	cargo clean --manifest-path native/Cargo.toml
	$(MVN) clean
