// Random walks from the march's starts. Every collision collects all six lights and the fire, with no shadow rays.
// import bake/rays

struct Round {
    // Of a ray's lanes, each of which is one thread: the first in this dispatch, and how many there are in all.
    first_lane: u32,
    lanes: u32,
    // The walks of an opaque ray: a multiple of `film.starts`.
    walks: u32,
}

var<uniform> walk_round: Round;

const TAU = 6.2831853;
// A thread gives up after this many turns. With `STEPS_A_TURN`, that stays below Mesa's limit on loops.
const MOST_TURNS = 10000u;
// Steps of flight before the threads that have collided get their turn.
const STEPS_A_TURN = 4u;
// Roulette begins when a walk carries less than this, or has scattered more often than that.
const FAINT = 0.5;
const LONG = 24.0;
// A walk's number times these, over 2^32, is a Kronecker sequence that drives two scatterings and its roulette.
// Each was picked in turn, from 1,500 random odd numbers, for the least wrap-around discrepancy at 64 to 4,096 points.
const FIRST_STEPS = vec4u(0x46f235d1u, 0x35f0ccc5u, 0xac63b74bu, 0x16af7e0bu);
const SECOND_STEPS = vec4u(0x851a6411u, 0xa5db86c5u, 0x505c5b97u, 0x223c75dbu);
const FATE_STEP = 0x8cf327e1u;

struct Walk {
    number: u32,
    point: vec3f,
    heading: Heading,
    // What is left after absorption, and the chance that roulette has spared it so far.
    carried: f32,
    spared: f32,
    scatterings: u32,
    // The majorant's optical depth to the next possible collision.
    gap: f32,
    // The walk collides when the chance of having passed all possible collisions has brought this below 1.
    luck: f32,
    random: u32,
    alive: bool,
}

fn free_depth(random: f32) -> f32 {
    return -log(1.0 - random);
}

// A direction drawn from the Henyey-Greenstein lobe around `direction`, in a form that holds at g = 0 as well.
fn scattered(direction: vec3f, random: vec2f) -> vec3f {
    let g = medium.anisotropy;
    let even = 2.0 * random.x - 1.0;
    let bent = (even + g) / (1.0 + g * even);
    let cosine = bent + 0.5 * g * (1.0 - bent * bent);
    let across = sqrt(max(1.0 - cosine * cosine, 0.0)) * vec2f(cos(TAU * random.y), sin(TAU * random.y));
    // The reflection that takes the nearer pole to the direction.
    let pole = select(-1.0, 1.0, direction.z >= 0.0);
    let halfway = direction + vec3f(0.0, 0.0, pole);
    let local = vec3f(across, pole * cosine);
    return halfway * (dot(halfway, local) / abs(halfway.z)) - local;
}

// Sends the walk on in a new direction, or ends it. One number, its fate, settles all its rounds of roulette.
fn scatter(walk: ptr<function, Walk>) {
    let seed = hash((*walk).number + 0x9e3779b9u * (*walk).scatterings);
    let second = hash(seed);
    let white = vec4u(seed, seed << 16u, second, second << 16u);
    let even = (*walk).number * select(SECOND_STEPS, FIRST_STEPS, (*walk).scatterings == 0u);
    let random = (vec4f(vec4i(select(white, even, (*walk).scatterings < 2u) >> vec4u(16u))) + 0.5) / 65536.0;
    (*walk).heading = heading_along(scattered((*walk).heading.direction, random.xy));
    (*walk).gap = free_depth(random.z);
    (*walk).luck = 1.0 / random.w;
    (*walk).random = second;
    (*walk).scatterings++;
    (*walk).spared = min((*walk).carried / FAINT, 1.0) * min(sqrt(LONG / f32(i32((*walk).scatterings))), 1.0);
    (*walk).alive = (*walk).spared > unit_from((*walk).number * FATE_STEP) + 1e-6;
}

// Delta tracking: goes to the next possible collision, or across a region. Returns the fields where it collides.
fn fly(walk: ptr<function, Walk>) -> vec4f {
    let region = region_at(just_past((*walk).point, (*walk).heading));
    let across = distance_across((*walk).point, (*walk).heading, region.side);
    let stops = (*walk).gap < region.majorant * across;
    (*walk).point += (*walk).heading.direction * select(across, (*walk).gap / max(region.majorant, 1e-20), stops);
    (*walk).gap -= region.majorant * across;
    (*walk).alive = in_medium(just_past((*walk).point, (*walk).heading));
    var met = vec4f();
    if stops {
        let here = fields_at((*walk).point);
        (*walk).luck *= 1.0 - here.x / region.majorant;
        (*walk).random = hash((*walk).random + 1u);
        (*walk).gap = free_depth(unit_from((*walk).random));
        met = select(met, here, (*walk).luck < 1.0);
    }
    return met;
}

// A thread sets out on its next walk as soon as one ends, so that it never waits for its neighbours' long ones.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_film(id.xy) {
        return;
    }
    let ray = camera_ray(id.xy);
    let first_number = ray_number(id.xy) * walk_round.walks;
    let repeats = walk_round.walks / film.starts;
    var next = walk_round.first_lane + id.z;
    var walks = 0.0;
    var light = Six();
    var glow = vec3f();
    var walk = Walk();
    for (var turn = 0u; turn < MOST_TURNS; turn++) {
        var here = vec4f();
        for (var steps = 0u; steps < STEPS_A_TURN && walk.alive && here.x == 0.0; steps++) {
            here = fly(&walk);
        }
        if here.x > 0.0 {
            glow += walk.carried / walk.spared * glow_of(here);
            walk.carried *= medium.albedo * smoke_share(here);
            let arriving = transmitted(depths_at(walk.point, here));
            let phases = lobes(walk.heading.direction);
            light.a += walk.carried / walk.spared * phases.a * arriving.a;
            light.b += walk.carried / walk.spared * phases.b * arriving.b;
        } else if walk.alive {
            continue;
        } else {
            let start = starts[start_index(id.xy, min(next / repeats, film.starts - 1u))];
            if next >= walk_round.walks || start == 0u {
                break;
            }
            walk.number = first_number + next;
            walk.point = ray.origin + f32(i32(start >> 8u)) * START_UNIT * ray.direction;
            walk.heading.direction = ray.direction;
            walk.carried = medium.albedo * f32(i32(start & 255u)) / 255.0;
            walk.scatterings = 0u;
            next += walk_round.lanes;
            walks += 1.0;
        }
        scatter(&walk);
    }
    if walks > 0.0 {
        add(id.xy, WALKS, walks / WALK_UNIT);
        add_three(id.xy, SCATTERED, light.a / WALK_UNIT);
        add_three(id.xy, SCATTERED + 3u, light.b / WALK_UNIT);
        add_three(id.xy, SCATTERED + 6u, glow / WALK_UNIT);
    }
}
