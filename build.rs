//! Linker settings for the Windows program.

fn main() {
    println!("cargo::rerun-if-changed=assets/desktop/windows.manifest");
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), r"\assets\desktop\windows.manifest");
        println!("cargo::rustc-link-arg-bins=/MANIFEST:EMBED");
        println!("cargo::rustc-link-arg-bins=/MANIFESTINPUT:{manifest}");
        // The main thread gets the 8 MB of stack that it has on Linux and macOS, in place of 1.
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
