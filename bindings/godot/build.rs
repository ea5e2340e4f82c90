//! Keeps the library in memory after Godot has closed it. The network's threads may outlive a match by a moment, and their code
//! must not be unmapped under them. `lib.rs` does the same on Windows, and macOS never unloads such a library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
