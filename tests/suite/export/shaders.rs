//! Godot's shader, put through Khronos's reference compiler, since CI has no Godot. It does run three.js.
//!
//! It takes them as GLSL ES 3.00, which like Godot's language turns no whole number into a float. What Godot
//! declares around a shader is declared here.

use std::fs;
use std::process::Command;

use super::effects::{cells, fireball, orbit};
use super::export;

const HEADER: &str = "#version 300 es\nprecision highp float;\n";

/// The built-ins of a spatial shader that ours uses. Those that Godot lets no shader write are uniforms.
const GODOT_BUILT_INS: &str = "
const float PI = 3.14159265;
uniform bool OUTPUT_IS_SRGB;
uniform float TIME, ATTENUATION;
uniform vec2 UV, SCREEN_UV;
uniform vec3 LIGHT, LIGHT_COLOR;
uniform vec4 INSTANCE_CUSTOM, COLOR;
uniform mat4 MODEL_MATRIX, MODELVIEW_MATRIX, PROJECTION_MATRIX, INV_PROJECTION_MATRIX;
float ALPHA, SPECULAR;
vec3 VERTEX, NORMAL, ALBEDO, EMISSION, DIFFUSE_LIGHT;
";

/// The error is the compiler's report.
fn compile(source: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shader.frag");
    fs::write(&file, [HEADER, source].concat()).unwrap();
    let output = Command::new("glslangValidator").arg(file).output().expect("glslangValidator must be installed");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stdout).into_owned()) }
}

/// Takes out what Godot's language adds: modes, hints, the defaults of uniforms and varyings.
fn godot_as_glsl(shader: &str) -> String {
    let mut glsl = GODOT_BUILT_INS.to_owned();
    for line in shader.lines() {
        let translated = match line.split(' ').next().unwrap() {
            "shader_type" | "render_mode" => String::new(),
            "uniform" => {
                let declaration = line.split([':', '=', ';']).next().unwrap();
                let [_, kind, name] = declaration.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{line}") };
                let default = line.split_once('=').map(|(_, value)| format!("const {kind} {name}_default = {value}"));
                format!("{declaration}; {}", default.unwrap_or_default())
            }
            "varying" => line.replace("varying ", "").replace("flat ", ""),
            _ => line.to_owned(),
        };
        glsl += &(translated + "\n");
    }
    glsl + "void main() { vertex(); fragment(); light(); }"
}

#[test]
fn the_godot_shader_compiles_and_a_fault_in_it_would_not() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        (cells((2, 1), 16, false, &fireball), "engine: Godot"),
        (cells((1, 1), 16, true, &orbit), "engine: Godot, alpha: Premultiplied, format: Exr"),
    ];
    for (smoke, settings) in cases {
        export(&smoke, None, settings, folder.path());
        let shader = fs::read_to_string(folder.path().join("x.gdshader")).unwrap();
        assert_eq!(compile(&godot_as_glsl(&shader)), Ok(()), "{settings}");
        for (sound, faulty) in [("0.0;", "0;"), ("vec3 glow;", "vec2 glow;"), ("right;", "right")] {
            assert!(compile(&godot_as_glsl(&shader.replace(sound, faulty))).is_err(), "{faulty}");
        }
    }
}
