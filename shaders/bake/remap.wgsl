// The look's density remap.

struct Remap {
    sharpen: f32,
    floor: f32,
    ceiling: f32,
    curve: f32,
}

fn remapped(remap: Remap, density: f32) -> f32 {
    let kept = min(density, remap.ceiling) - remap.floor;
    return select(0.0, select(pow(kept, remap.curve), kept, remap.curve == 1.0), kept > 0.0);
}
