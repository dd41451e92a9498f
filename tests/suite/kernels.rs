//! Rust names kernels in strings, which the compiler cannot check against the WGSL.

use std::collections::BTreeSet;
use std::fs;

use sixway::gpu::shader;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// As `folder/file:entry`: every string literal of the library that starts with a folder of shaders.
fn named_in_rust() -> BTreeSet<String> {
    let folders: BTreeSet<String> = shader::names().map(|name| name.split('/').next().unwrap().to_owned()).collect();
    let mut kernels = BTreeSet::new();
    for path in glob::glob(&format!("{}/src/**/*.rs", glob::Pattern::escape(ROOT))).unwrap() {
        let text = fs::read_to_string(path.unwrap()).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let pieces: Vec<&str> = line.split('"').collect();
            for (before, literal) in pieces.iter().zip(&pieces[1..]) {
                let Some((folder, rest)) = literal.split_once('/') else { continue };
                // After `in`, a shader is named for its structs and constants. A folder alone is a prefix.
                // Before a template, it is named for being replaced.
                let is_replaced = line.contains(&format!("\"{literal}\", template::fill"));
                if folders.contains(folder) && !rest.is_empty() && !before.ends_with(" in ") && !is_replaced {
                    kernels.insert(if rest.contains(':') { (*literal).to_owned() } else { format!("{literal}:main") });
                }
            }
        }
    }
    kernels
}

/// As `folder/file:entry`.
fn declared_in_wgsl() -> BTreeSet<String> {
    let mut kernels = BTreeSet::new();
    for name in shader::names() {
        let module = shader::load(&name).unwrap().module;
        kernels.extend(module.entry_points.iter().map(|entry| format!("{name}:{}", entry.name)));
    }
    kernels
}

#[test]
fn rust_names_every_entry_point_and_no_other() {
    let (named, declared) = (named_in_rust(), declared_in_wgsl());
    let missing: Vec<&String> = named.difference(&declared).collect();
    let unused: Vec<&String> = declared.difference(&named).collect();
    assert!(missing.is_empty() && unused.is_empty(), "not in WGSL: {missing:?}; not named in Rust: {unused:?}");
    assert!(named.contains("bake/path_tracer:main"), "the search found no kernels");
}
