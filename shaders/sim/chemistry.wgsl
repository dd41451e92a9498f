// Burning, cooling and decay. Matter is density, temperature, fuel and flame.

struct Chemistry {
    buoyancy: f32,
    weight: f32,
    cooling: f32,
    decay: f32,
    erosion: f32,
    ignition: f32,
    burn_rate: f32,
    burn_heat: f32,
    soot: f32,
    expansion: f32,
    afterglow: f32,
    radiation: f32,
}

var<uniform> chemistry: Chemistry;

// How fully the fuel is alight, from 0 to 1.
fn alight(matter: vec4f) -> f32 {
    return saturate((matter.y - chemistry.ignition) / (0.5 * chemistry.ignition + 0.02));
}

fn fuel_burnt(matter: vec4f, dt: f32) -> f32 {
    return matter.z * alight(matter) * (1.0 - exp(-chemistry.burn_rate * dt));
}

fn react(matter: vec4f, dt: f32) -> vec4f {
    let burnt = fuel_burnt(matter, dt);
    let heated = matter.y * exp(-chemistry.cooling * dt) + chemistry.burn_heat * burnt;
    // The exact solution of dT/dt = -radiation T⁴.
    let temperature = heated * pow(1.0 + 3.0 * chemistry.radiation * dt * heated * heated * heated, -1.0 / 3.0);
    let density = matter.x * exp(-chemistry.decay * dt) - chemistry.erosion * dt + chemistry.soot * burnt;
    let fuel = matter.z - burnt;
    let flame = max(matter.w * exp(-dt / max(chemistry.afterglow, 1e-6)), min(fuel * alight(matter), 2.0));
    return vec4f(max(density, 0.0), temperature, fuel, flame);
}
