//! Structs and constants that exist in both Rust and WGSL.

/// A struct whose layout a test compares with its WGSL namesake. Declare one with `gpu_struct!`.
pub trait Mirrored: bytemuck::Pod {}

/// Declares a `Pod` struct, and a test that compares it with the struct of that name in a shader.
/// Fields whose names start with an underscore are padding, and are left out of the WGSL.
#[macro_export]
macro_rules! gpu_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident in $shader:literal {
        $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($(#[$field_meta])* pub $field: $type),*
        }

        impl $crate::gpu::layout::Mirrored for $name {}

        #[test]
        #[expect(non_snake_case, reason = "the test is named after its struct")]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*];
            $crate::gpu::layout::assert_matches($shader, stringify!($name), size_of::<$name>(), &fields);
        }
    };
}

/// Compares a struct's size, and each field's name, offset and size, with the WGSL.
#[cfg(test)]
pub fn assert_matches(shader: &str, name: &str, size: usize, fields: &[(&str, usize, usize)]) {
    let module = super::shader::load(shader).unwrap_or_else(|error| panic!("{error}")).module;
    let found = module.types.iter().find(|(_, candidate)| candidate.name.as_deref() == Some(name));
    let Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) = found else {
        panic!("{shader} has no struct {name}");
    };
    let size_of = |member: &naga::StructMember| module.types[member.ty].inner.size(module.to_ctx()) as usize;
    let theirs: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize, size_of(m))).collect();
    let ours: Vec<_> = fields.iter().copied().filter(|(name, ..)| !name.starts_with('_')).collect();
    assert_eq!((ours, size), (theirs, *span as usize));
}

/// Declares `u32` and `f32` constants, each with a test that compares it with the constant of that name in a shader.
///
/// ```text
/// gpu_const! {
///     /// The side of a brick, in voxels.
///     pub const BRICK: u32 = 8, in "common/grid";
/// }
/// ```
#[macro_export]
macro_rules! gpu_const {
    ($($(#[$meta:meta])* $vis:vis const $name:ident: $type:ident = $value:expr, in $shader:literal;)+) => {$(
        $(#[$meta])*
        $vis const $name: $type = $value;

        #[cfg(test)]
        #[expect(non_snake_case, reason = "the test is named after its constant")]
        mod $name {
            #[test]
            fn equals_its_wgsl_namesake() {
                let theirs = $crate::gpu::layout::wgsl_constant($shader, stringify!($name), stringify!($type));
                assert_eq!(f64::from(super::$name), theirs);
            }
        }
    )+};
}

/// The value of a shader's constant as a `u32` or an `f32`, which an `f64` holds exactly.
#[cfg(test)]
pub fn wgsl_constant(shader: &str, name: &str, scalar: &str) -> f64 {
    let mut source = super::shader::source(shader, &[]).unwrap_or_else(|error| panic!("{error:#}"));
    // naga drops a constant that has no stated type, so it is read through one that has.
    source.text += &format!("const TYPED_COPY: {scalar} = {name};");
    let module = source.parse().unwrap_or_else(|error| panic!("{error}"));
    let (_, copy) = module.constants.iter().find(|(_, found)| found.name.as_deref() == Some("TYPED_COPY")).unwrap();
    let mut value = &module.global_expressions[copy.init];
    while let naga::Expression::Constant(original) = value {
        value = &module.global_expressions[module.constants[*original].init];
    }
    match value {
        naga::Expression::Literal(naga::Literal::U32(value)) => f64::from(*value),
        naga::Expression::Literal(naga::Literal::F32(value)) => f64::from(*value),
        other => panic!("{name} in {shader} is {other:?}, and neither a u32 nor an f32"),
    }
}
