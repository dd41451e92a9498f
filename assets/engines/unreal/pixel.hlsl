float4 node_blended(SixwayMaterial material, SixwayTaps taps, Texture2D sheet, SamplerState filtering) {
    float4 early = Texture2DSample(sheet, filtering, taps.early);
    float4 late = Texture2DSample(sheet, filtering, taps.late);
    // Unreal's samplers decode sRGB only from 8 bits.
    bool decodes = @decodes@;
    return sixway_blended(material, taps, decodes ? sixway_from_srgb(early) : early, decodes ? sixway_from_srgb(late) : late);
}

// The sky light's spherical harmonics, convolved with a cosine: three rows of linear terms, then of quadratic ones.
float4 node_sky_row(int row) {
#if defined(SkyIrradianceEnvironmentMap)
    return SkyIrradianceEnvironmentMap[row];
#elif FEATURE_LEVEL <= FEATURE_LEVEL_ES3_1
    return View.MobileSkyIrradianceEnvironmentMap[row];
#else
    return View.SkyIrradianceEnvironmentMap[row];
#endif
}

float3 node_sky(SixwaySmoke smoke, float3x3 axes) {
    float4x3 terms = transpose(float3x4(node_sky_row(0), node_sky_row(1), node_sky_row(2)));
    // The mean of z squared over all directions is a third, and the convolution leaves two thirds of the linear terms.
    float3 even = terms[3] + float3(node_sky_row(3).z, node_sky_row(4).z, node_sky_row(5).z) / 3.0;
    float3x3 along = 1.5 * mul(axes, float3x3(terms[0], terms[1], terms[2]));
    return sixway_ambient(smoke, even, along[0], along[1], along[2]) * ResolvedView.SkyLightColor.rgb;
}

// `look` is the colour and the absorption; `strengths` are those of the fire, the sun and the sky.
float4 node_shaded(
    float motion_scale, float random, float3 to_eye, float phase, float2 place, float3x3 axes,
    float4 look, float3 strengths, float4 particle,
    Texture2D a, SamplerState a_filtering, Texture2D b, SamplerState b_filtering,
    Texture2D motion, SamplerState motion_filtering, Texture2D emission, SamplerState emission_filtering
) {
    SixwayMaterial material = node_material(motion_scale);
    material.colour = look.rgb;
    material.absorption = look.a;
    material.emission = strengths.x;
    SixwayFrames frames = node_frames(motion_scale, random, to_eye, phase);
    SixwayTaps taps = sixway_taps(material, frames.cells, sixway_in_cells(frames, sixway_corner(frames, place)));
    if (@has_motion@) {
        float2 early_code = Texture2DSample(motion, motion_filtering, taps.early).rg;
        taps = sixway_moved(material, taps, early_code, Texture2DSample(motion, motion_filtering, taps.late).rg);
    }
    float3 emitted = node_blended(material, taps, emission, emission_filtering).rgb;
    SixwaySmoke smoke = sixway_smoke(
        material, node_blended(material, taps, a, a_filtering), node_blended(material, taps, b, b_filtering), emitted, particle);

    // The sun's colour is its illuminance over pi, after the atmosphere.
    float3 sun = sixway_direct(smoke, mul(axes, ResolvedView.DirectionalLightDirection)) * ResolvedView.DirectionalLightColor.rgb;
    return sixway_composed(smoke, strengths.y * sun + strengths.z * node_sky(smoke, axes));
}
};

// Otherwise the fire is in nits, and a camera that is exposed for daylight shows none of it.
// A pass that has no exposure gives 0.
float fire = FireStrength * pow(abs(Exposure > 0.0 ? Exposure : 1.0), -FireIgnoresExposure);
SixwayNode node;
float4 shaded = node.node_shaded(
    motion_scale, random, own_to_eye, phase, Place, axes,
    float4(SmokeColor, UseAbsorption > 0.5 ? Absorption : -1.0), float3(fire, SunStrength, SkyStrength),
    float4(SpriteColor, SpriteAlpha * Fade),
    LightmapA, LightmapASampler, LightmapB, LightmapBSampler,
    @motion_sheet@, @motion_sheet@Sampler, @emission_sheet@, @emission_sheet@Sampler);
return shaded * node.sixway_soft(SurfaceDepth, OwnDepth, SoftDepth * max(scale.x, scale.y) / 100.0);
