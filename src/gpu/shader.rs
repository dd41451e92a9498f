//! Loads the embedded WGSL.
//!
//! Shaders are plain WGSL with two conveniences: a line `// import common/noise` brings in that file once, and
//! resources carry no `@group` or `@binding`, because they are numbered here and bound by name.

use anyhow::{Context, Result};

use super::shader_source::ShaderSource;

#[derive(rust_embed::Embed)]
#[folder = "shaders"]
struct ShaderFiles;

/// A parsed and validated shader.
pub struct Shader {
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

impl Shader {
    pub(super) fn read_uniforms_from_storage(&mut self) {
        for (_, variable) in self.module.global_variables.iter_mut() {
            if variable.space == naga::AddressSpace::Uniform {
                variable.space = naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
            }
        }
    }
}

/// Every shader's name: its path under `shaders/`, without the extension.
pub fn names() -> impl Iterator<Item = String> {
    ShaderFiles::iter().filter_map(|path| path.strip_suffix(".wgsl").map(str::to_owned))
}

pub fn load(name: &str) -> Result<Shader> {
    load_with(name, &[])
}

/// The texts of `made` stand for the shaders of their names, whether there are such files or not.
pub fn load_with(name: &str, made: &[(&str, String)]) -> Result<Shader> {
    let source = source(name, made)?;
    let mut module = source.parse()?;
    let resources = module.global_variables.iter_mut().map(|(_, variable)| variable).filter(|variable| {
        use naga::AddressSpace::{Handle, Storage, Uniform};
        matches!(variable.space, Handle | Storage { .. } | Uniform)
    });
    for (binding, variable) in (0..).zip(resources) {
        variable.binding = Some(naga::ResourceBinding { group: 0, binding });
    }
    let info = source.validate(&module)?;
    Ok(Shader { module, info })
}

pub(super) fn source(name: &str, made: &[(&str, String)]) -> Result<ShaderSource> {
    ShaderSource::assemble(name, &|name| {
        if let Some((_, text)) = made.iter().find(|(given, _)| *given == name) {
            return Ok(text.clone());
        }
        let file = ShaderFiles::get(&format!("{name}.wgsl"));
        let file = file.with_context(|| format!("there is no shader called {name}"))?;
        Ok(String::from_utf8(file.data.into_owned())?)
    })
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl};

    /// The functions that write a part of a vector or matrix variable, chosen at run time.
    fn indexed_vector_writes(module: &naga::Module) -> Vec<String> {
        fn pointers(block: &naga::Block) -> Vec<naga::Handle<naga::Expression>> {
            let of_statement = |statement: &naga::Statement| match statement {
                naga::Statement::Store { pointer, .. } => vec![*pointer],
                naga::Statement::Block(inner) => pointers(inner),
                naga::Statement::If { accept, reject, .. } => [pointers(accept), pointers(reject)].concat(),
                naga::Statement::Loop { body, continuing, .. } => [pointers(body), pointers(continuing)].concat(),
                naga::Statement::Switch { cases, .. } => cases.iter().flat_map(|case| pointers(&case.body)).collect(),
                _ => Vec::new(),
            };
            block.iter().flat_map(of_statement).collect()
        }
        let functions = module.functions.iter().map(|(_, function)| function);
        let functions = functions.chain(module.entry_points.iter().map(|entry| &entry.function));
        let writes_by_index = |function: &&naga::Function| {
            let context =
                naga::proc::ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
            let mut types = naga::front::Typifier::new();
            pointers(&function.body).into_iter().any(|pointer| {
                let naga::Expression::Access { base, .. } = function.expressions[pointer] else { return false };
                types.grow(base, &function.expressions, &context).unwrap();
                let variable = types.get(base, &module.types);
                let part = variable.pointer_base_type().unwrap();
                use naga::TypeInner::{Matrix, Vector};
                matches!(part.inner_with(&module.types), Vector { .. } | Matrix { .. })
                    && !matches!(variable.pointer_space(), Some(naga::AddressSpace::Storage { .. }))
            })
        };
        functions.filter(writes_by_index).filter_map(|function| function.name.clone()).collect()
    }

    /// FXC, which compiles for DirectX 12, must unroll the loop around such a write, and fails (X3511) if it cannot.
    #[test]
    fn no_shader_writes_a_vector_by_a_variable_index() {
        let offender = "fn fill(n: u32) { var v = vec3f(); for (var i = 0u; i < n; i++) { v[i] = 1.0; } }";
        assert_eq!(indexed_vector_writes(&naga::front::wgsl::parse_str(offender).unwrap()), ["fill"]);
        let found = super::names().map(|name| (indexed_vector_writes(&super::load(&name).unwrap().module), name));
        assert_eq!(found.filter(|(functions, _)| !functions.is_empty()).collect::<Vec<_>>(), []);
    }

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
