//! Keeps the library mapped for the life of the process.

fn main() {
    // The JVM unloads a library with its class loader, but threads that have called it still hold
    // the allocator's thread-exit hooks, and a closed reader's thread may still be ending.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
