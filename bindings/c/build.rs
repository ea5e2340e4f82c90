//! Names the shared library, so that programs look for it by that name and not by the path that they were linked with.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libphalanx_c.so"),
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libphalanx_c.dylib"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
