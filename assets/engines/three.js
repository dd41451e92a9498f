// A six-way lit flipbook for three.js. Keep this file beside its sheets.
//
//     const smoke = await loadSmoke();          // one card
//     const puffs = await loadSmokeParticles(); // any number of them, in one draw
//     scene.add(smoke, puffs);
//     puffs.emit({ position: [1, 0, 0], size: 0.5 });
//     smoke.setTime(seconds);                   // every frame, for each

import * as THREE from "three";

export const manifest = @manifest@;

const effect = @effect@;

const library = /* glsl */ `
@library@`;

const vertexShader = /* glsl */ `${library}
@vertex@`;

// Only earlier releases have that chunk, and they need it for the environment.
const fragmentShader = /* glsl */ `${library}
${THREE.ShaderChunk.cube_uv_reflection_fragment ?? ""}
@fragment@`;

/** The particles in one row of their texture, and the floats of each. */
const [ROW, FLOATS] = [64, 12];

// The pixels of a PNG as sixway writes it: RGBA, with each row stored as its difference from the one above.
// Null for any other. A browser's own decoder may lose the colour under zero alpha, as those of iOS have.
async function decodeSheet(file) {
  const view = new DataView(file);
  if (file.byteLength < 33 || view.getUint32(12) !== 0x49484452) return null; // IHDR
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  const [bits, colourType, , , interlaced] = new Uint8Array(file, 24, 5);
  if (colourType !== 6 || interlaced) return null;
  const parts = [];
  for (let at = 8; at < file.byteLength; at += 12 + view.getUint32(at)) {
    if (view.getUint32(at + 4) === 0x49444154) parts.push(new Uint8Array(file, at + 8, view.getUint32(at))); // IDAT
  }
  const stream = new Blob(parts).stream().pipeThrough(new DecompressionStream("deflate"));
  const rows = new Uint8Array(await new Response(stream).arrayBuffer());
  // Of 16 bits, the high byte is taken.
  const [step, codes] = [bits / 8, 4 * width];
  const pixels = new Uint8Array(codes * height);
  for (let y = 0; y < height; y++) {
    const [from, to] = [y * (codes * step + 1), y * codes];
    if (rows[from] !== 2) return null;
    for (let x = 0; x < codes; x++) pixels[to + x] = rows[from + 1 + x * step] + (y ? pixels[to + x - codes] : 0);
  }
  return new THREE.DataTexture(pixels, width, height);
}

async function loadSheet(name, isSrgb) {
  if (!name) return null;
  const url = new URL(`./${encodeURIComponent(name)}`, import.meta.url).href;
  const file = await new THREE.FileLoader().setResponseType("arraybuffer").loadAsync(url);
  const decoded = globalThis.DecompressionStream && (await decodeSheet(file));
  const sheet = decoded ?? (await new THREE.TextureLoader().loadAsync(url));
  sheet.minFilter = effect.mipmaps ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter;
  sheet.magFilter = THREE.LinearFilter;
  sheet.generateMipmaps = effect.mipmaps;
  // A fitted frame's texels are not square.
  sheet.anisotropy = 2;
  sheet.needsUpdate = true;
  sheet.colorSpace = isSrgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  sheet.wrapS = sheet.wrapT = THREE.RepeatWrapping;
  sheet.flipY = false;
  return sheet;
}

/** It is a Lambert material only so that the renderer gives it the scene's lights, shadows and environment. */
class SmokeMaterial extends THREE.MeshLambertMaterial {
  constructor() {
    super({ transparent: true, depthWrite: false, side: THREE.DoubleSide, forceSinglePass: true });
    this.defines = { READS_MOTION: effect.motion_sheet ? "" : false, READS_EMISSION: effect.emission_sheet ? "" : false };
    const values = {
      lightmap_a: null,
      lightmap_b: null,
      emission_map: null,
      motion_map: null,
      particles: null,
      scene_depth: null,
      has_scene_depth: false,
      softness: effect.softness,
      base_colour: new THREE.Color().fromArray(effect.colour),
      use_absorption: effect.absorption !== null,
      absorption: effect.absorption ?? 0.5,
      emission_strength: effect.emission,
      opacity: 1,
      rotation: 0,
    };
    this.uniforms = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
  }

  onBeforeCompile(shader) {
    // The renderer overwrites a uniform called opacity.
    const { opacity, ...others } = this.uniforms;
    Object.assign(shader.uniforms, others, { fade: opacity });
    Object.assign(shader, { vertexShader, fragmentShader });
  }

  /** Keeps the programs of different effects apart. */
  customProgramCacheKey() {
    return library;
  }

  copy(source) {
    for (const [name, { value }] of Object.entries(source.uniforms)) {
      this.uniforms[name].value = value?.isColor ? value.clone() : value;
    }
    return super.copy(source);
  }
}

let sheets;

/** A new material, for one `Smoke` or `SmokeParticles`. All of them share the textures. */
export async function loadMaterial() {
  const { lightmap_a, lightmap_b, emission_sheet, motion_sheet, is_srgb } = effect;
  const lights = [lightmap_a, lightmap_b, emission_sheet];
  sheets ??= Promise.all([...lights.map((name) => loadSheet(name, is_srgb)), loadSheet(motion_sheet, false)]);
  const material = new SmokeMaterial();
  const { uniforms } = material;
  [uniforms.lightmap_a.value, uniforms.lightmap_b.value, uniforms.emission_map.value, uniforms.motion_map.value] =
    await sheets;
  return material;
}

/** The shader places each corner by its uv. The positions are for bounds and picking. */
function cutoutGeometry() {
  const { corners, triangles, bounds } = effect;
  const { size, offset } = bounds;
  const positions = corners.flatMap(([u, v]) => [offset[0] + (u - 0.5) * size[0], offset[1] + (0.5 - v) * size[1], 0]);
  const geometry = new THREE.InstancedBufferGeometry().setIndex(triangles.flat());
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
  geometry.setAttribute("uv", new THREE.Float32BufferAttribute(corners.flat(), 2));
  geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), effect.radius);
  geometry.instanceCount = 0;
  return geometry;
}

/** Cards that face the camera, drawn at once and from back to front. At size 1, each is the effect's size in metres. */
export class SmokeParticles extends THREE.Mesh {
  /** What `emit` has made and is still alive. Change or remove them at will. */
  particles = [];
  time = 0;
  #data = null;

  constructor(material) {
    super(cutoutGeometry(), material);
    this.frustumCulled = false;
    this.receiveShadow = effect.receives_shadows;
  }

  /** Adds a particle and returns it. `position` and `colour` may be arrays. Times are in seconds. */
  emit({ position = [0, 0, 0], colour = [1, 1, 1], ...others } = {}) {
    const particle = {
      position: new THREE.Vector3(...position),
      colour: colour.isColor || Array.isArray(colour) ? new THREE.Color(...colour) : new THREE.Color(colour),
      size: 1,
      rotation: 0,
      opacity: 1,
      variation: Math.random(),
      birth: this.time,
      life: manifest.looping ? Infinity : manifest.duration,
      speed: 1,
      start: 0,
      ...others,
    };
    this.particles.push(particle);
    return particle;
  }

  /** Sets the clock, and drops the particles whose life is over. */
  setTime(seconds) {
    this.time = seconds;
    this.particles = this.particles.filter(({ birth, life }) => seconds < birth + life);
  }

  /** Makes the particles fade into the surfaces in a DepthTexture of the opaque scene. Null ends that. */
  setSceneDepth(texture) {
    this.material.uniforms.scene_depth.value = texture;
    this.material.uniforms.has_scene_depth.value = Boolean(texture);
  }

  /** The particles go into a texture, since attributes are uploaded before the camera is known. */
  onBeforeRender(renderer, scene, camera) {
    const toView = new THREE.Matrix4().multiplyMatrices(camera.matrixWorldInverse, this.matrixWorld);
    const forward = new THREE.Vector3().setFromMatrixColumn(toView.transpose(), 2);
    const born = this.particles.filter(({ birth }) => birth <= this.time);
    born.sort((a, b) => a.position.dot(forward) - b.position.dot(forward));

    const rows = THREE.MathUtils.ceilPowerOfTwo(Math.max(born.length / ROW, 1));
    if (!this.#data || this.#data.image.height < rows) {
      this.#data?.dispose();
      const floats = new Float32Array(rows * ROW * FLOATS);
      this.#data = new THREE.DataTexture(floats, (ROW * FLOATS) / 4, rows, THREE.RGBAFormat, THREE.FloatType);
    }
    const floats = this.#data.image.data;
    born.forEach(({ position, size, colour, opacity, birth, speed, start, variation, rotation }, index) => {
      const [at, seconds] = [index * FLOATS, start + speed * (this.time - birth)];
      position.toArray(floats, at);
      floats[at + 3] = size;
      colour.toArray(floats, at + 4);
      floats[at + 7] = opacity;
      floats[at + 8] = seconds;
      floats[at + 9] = variation;
      floats[at + 10] = rotation;
    });
    this.#data.needsUpdate = true;
    this.material.uniforms.particles.value = this.#data;
    this.geometry.instanceCount = born.length;
  }

  /** Frees what it holds on the GPU, but for the sheets, which all share. */
  dispose() {
    for (const held of [this.#data, this.geometry, this.material]) held?.dispose();
  }
}

/** One card that never ends, with its pivot at the mesh's position. */
export class Smoke extends SmokeParticles {
  constructor(material) {
    super(material);
    this.frustumCulled = true;
    this.emit({ variation: 0, life: Infinity, speed: 0 });
  }

  /** Shows the moment after some seconds of play. A loop wraps, and a one-shot holds its last frame. */
  setTime(seconds) {
    this.particles[0].start = seconds;
  }

  /** Shows a frame of its clip, or a blend of two. */
  setFrame(frame) {
    const times = manifest.times.slice(0, manifest.clips?.[0].frames);
    const early = THREE.MathUtils.clamp(Math.floor(frame), 0, times.length - 1);
    this.setTime(THREE.MathUtils.lerp(times[early], times[early + 1] ?? manifest.duration, frame - early));
  }
}

export async function loadSmoke() {
  return new Smoke(await loadMaterial());
}

export async function loadSmokeParticles() {
  return new SmokeParticles(await loadMaterial());
}
