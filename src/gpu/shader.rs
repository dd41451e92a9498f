//! Loads the embedded WGSL.
//!
//! Shaders are plain WGSL with two conveniences: a line `// import common/noise` brings in that file once, and
//! resources carry no `@group` or `@binding`, because they are numbered here and bound by name.

use anyhow::{Context, Result, anyhow};

#[derive(rust_embed::Embed)]
#[folder = "shaders"]
struct Files;

/// A parsed and validated shader.
pub struct Shader {
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

/// Every shader's name: its path under `shaders/`, without the extension.
pub fn names() -> impl Iterator<Item = String> {
    Files::iter().filter_map(|path| path.strip_suffix(".wgsl").map(str::to_owned))
}

pub fn load(name: &str) -> Result<Shader> {
    let mut source = String::new();
    append(name, &mut Vec::new(), &mut source)?;
    let mut module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| anyhow!(error.emit_to_string_with_path(&source, name)))?;
    let resources = module.global_variables.iter_mut().map(|(_, variable)| variable).filter(|variable| {
        use naga::AddressSpace::{Handle, Storage, Uniform};
        matches!(variable.space, Handle | Storage { .. } | Uniform)
    });
    for (binding, variable) in (0..).zip(resources) {
        variable.binding = Some(naga::ResourceBinding { group: 0, binding });
    }
    let capabilities = naga::valid::Capabilities::default() | naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| anyhow!(error.emit_to_string_with_path(&source, name)))?;
    Ok(Shader { module, info })
}

/// Imports follow the file that asks for them, so that its own line numbers stay right in messages.
fn append(name: &str, seen: &mut Vec<String>, source: &mut String) -> Result<()> {
    if seen.iter().any(|earlier| earlier == name) {
        return Ok(());
    }
    seen.push(name.to_owned());
    let file = Files::get(&format!("{name}.wgsl")).with_context(|| format!("there is no shader called {name}"))?;
    let text = std::str::from_utf8(&file.data)?;
    source.push_str(text);
    source.push('\n');
    text.lines()
        .filter_map(|line| line.strip_prefix("// import "))
        .try_for_each(|name| append(name.trim(), seen, source))
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl};

    #[test]
    fn every_shader_validates_and_translates_to_hlsl_and_msl() {
        let (mut entry_points, mut crowded) = (0, Vec::new());
        for name in super::names() {
            let super::Shader { module, info } = super::load(&name).unwrap_or_else(|error| panic!("{error}"));
            entry_points += module.entry_points.len();
            for (index, entry) in module.entry_points.iter().enumerate() {
                let uniforms = module.global_variables.iter().filter(|(handle, variable)| {
                    variable.space == naga::AddressSpace::Uniform && !info.get_entry_point(index)[*handle].is_empty()
                });
                crowded.extend((uniforms.count() > 3).then(|| format!("{name}:{}", entry.name)));
            }
            hlsl::Writer::new(String::new(), &hlsl::Options::default(), &hlsl::PipelineOptions::default())
                .write(&module, &info, None)
                .unwrap_or_else(|error| panic!("{name} as HLSL: {error}"));
            let options = msl::Options { lang_version: (2, 3), ..Default::default() };
            let (_, translated) = msl::write_string(&module, &info, &options, &msl::PipelineOptions::default())
                .unwrap_or_else(|error| panic!("{name} as MSL: {error}"));
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name} as MSL");
        }
        assert!(entry_points > 0);
        // A fourth can corrupt the heap in the lavapipe of Mesa 22.3.
        assert!(crowded.is_empty(), "more than three uniforms: {crowded:?}");
    }
}
