    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal": "@versions@" }
        Tags { "RenderPipeline" = "UniversalPipeline" "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" "PreviewType" = "Plane" }
        Cull Off

        Pass
        {
            Name "ForwardLit"
            Tags { "LightMode" = "UniversalForward" }
            Blend One OneMinusSrcAlpha
            ZWrite Off

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fragment _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHTS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fragment _ _LIGHT_LAYERS
            #pragma multi_compile_fragment _ @forward_plus@
            #pragma multi_compile_fog
            @probe_volumes@

            #define _SURFACE_TYPE_TRANSPARENT 1
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/DeclareDepthTexture.hlsl"

            struct Attributes {
                SpriteStreams streams;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Varyings {
                float4 positionCS : SV_POSITION;
                SpriteVaryings sprite;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            Varyings vert(Attributes input) {
                Varyings output = (Varyings)0;
                UNITY_SETUP_INSTANCE_ID(input);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
                float3 to_eye = GetWorldSpaceViewDir(TransformObjectToWorld(input.streams.centre_age.xyz));
                output.sprite = sprite_corner(input.streams, GetObjectToWorldMatrix(), GetWorldToViewMatrix(), to_eye, false);
                output.positionCS = TransformWorldToHClip(output.sprite.position);
                return output;
            }

            // Where a light's shadow is looked up: just in front of the card that casts the particle's own shadow,
            // which the lightmaps hold already. `facing` points at the light from that card's middle.
            float3 before_own_shadow(SpriteVaryings sprite, float3 to_light, float3 facing) {
                float behind = dot(sprite.middle.xyz - sprite.position, facing) + 0.02 * sprite.middle.w;
                return sprite.position + _CastShadows * max(behind, 0.0) / max(dot(to_light, facing), 0.05) * to_light;
            }

            float3 under_light(SpriteVaryings sprite, SixwaySmoke smoke, Light light) {
                float shown = light.distanceAttenuation * lerp(1.0, light.shadowAttenuation, _ReceiveShadows);
            #ifdef _LIGHT_LAYERS
                shown *= IsMatchingLightLayer(light.layerMask, GetMeshRenderingLayer()) ? 1.0 : 0.0;
            #endif
                return sprite_direct(sprite, smoke, light.direction, light.color * shown);
            }

            float3 under_main_light(SpriteVaryings sprite, SixwaySmoke smoke) {
                float3 position = before_own_shadow(sprite, _MainLightPosition.xyz, _MainLightPosition.xyz);
                return under_light(sprite, smoke, GetMainLight(TransformWorldToShadowCoord(position), position, unity_ProbesOcclusion));
            }

            float3 under_additional_light(SpriteVaryings sprite, SixwaySmoke smoke, uint index) {
                Light light = GetAdditionalLight(index, sprite.position);
                float3 position = sprite.position;
            #ifdef _ADDITIONAL_LIGHT_SHADOWS
                position = before_own_shadow(sprite, light.direction, GetAdditionalLight(index, sprite.middle.xyz).direction);
            #endif
                Light shadowed = GetAdditionalLight(index, position, unity_ProbesOcclusion);
                // Its colour holds the cookie, which is the same all along a ray.
                light.color = shadowed.color;
                light.shadowAttenuation = shadowed.shadowAttenuation;
                return under_light(sprite, smoke, light);
            }

            float3 under_probes(SpriteVaryings sprite, SixwaySmoke smoke) {
                float4 red = unity_SHAr;
                float4 green = unity_SHAg;
                float4 blue = unity_SHAb;
            #if defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2)
                APVSample probes = SampleAPV(sprite.position, -sprite.back, GetMeshRenderingLayer(), -sprite.back);
                if (probes.status != APV_SAMPLE_STATUS_INVALID) {
                    probes.Decode();
                    red = float4(probes.L1_R, probes.L0.r);
                    green = float4(probes.L1_G, probes.L0.g);
                    blue = float4(probes.L1_B, probes.L0.b);
                }
            #endif
                return sprite_ambient(sprite, smoke, red, green, blue);
            }

            float4 frag(Varyings input) : SV_Target {
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
                SpriteVaryings sprite = input.sprite;
                SixwaySmoke smoke = sprite_smoke(sprite);
                // The light loop's macros read these two fields, under this name.
                InputData inputData = (InputData)0;
                inputData.positionWS = sprite.position;
                inputData.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);

                float depth = SampleSceneDepth(inputData.normalizedScreenSpaceUV);
                depth = unity_OrthoParams.w == 0.0 ? LinearEyeDepth(depth, _ZBufferParams) : LinearDepthToEyeDepth(depth);
                float shown = sprite_soft(sprite, depth, -TransformWorldToView(sprite.position).z);
                clip(smoke.alpha * shown - 1e-5);

                float3 lights = under_probes(sprite, smoke) + under_main_light(sprite, smoke);
            #ifdef @forward_plus@
                // Forward+ keeps the further directional lights out of its clusters.
                [loop] for (uint index = 0; index < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); index++) {
                    lights += under_additional_light(sprite, smoke, index);
                }
            #endif
                // Also where additional lights are set to Per Vertex, since a card's corners lie outside its smoke.
                uint count = GetAdditionalLightsCount();
                LIGHT_LOOP_BEGIN(count)
                    lights += under_additional_light(sprite, smoke, lightIndex);
                LIGHT_LOOP_END

                float4 colour = sprite_to_target(sixway_composed(smoke, lights) * shown);
                float fog = InitializeInputDataFog(float4(sprite.position, 1.0), 0.0);
                return float4(MixFogColor(colour.rgb, (float3)unity_FogColor.rgb * colour.a, fog), colour.a);
            }
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW

            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.core/ShaderLibrary/CommonMaterial.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Shadows.hlsl"

            float3 _LightDirection;
            float3 _LightPosition;

            struct Varyings {
                float4 positionCS : SV_POSITION;
                SpriteVaryings sprite;
            };

            Varyings vert(SpriteStreams streams) {
            #ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
                float3 to_light = normalize(_LightPosition - sprite_middle(streams, GetObjectToWorldMatrix()));
            #else
                float3 to_light = _LightDirection;
            #endif
                Varyings output;
                output.sprite = sprite_corner(streams, GetObjectToWorldMatrix(), GetWorldToViewMatrix(), to_light, true);
                output.positionCS = TransformWorldToHClip(ApplyShadowBias(output.sprite.position, to_light, to_light));
                // What lies nearer than the light's near plane is pressed onto it.
            #if UNITY_REVERSED_Z
                output.positionCS.z = min(output.positionCS.z, output.positionCS.w * UNITY_NEAR_CLIP_VALUE);
            #else
                output.positionCS.z = max(output.positionCS.z, output.positionCS.w * UNITY_NEAR_CLIP_VALUE);
            #endif
                return output;
            }

            float4 frag(Varyings input) : SV_Target {
                sprite_dither(input.sprite, input.positionCS.xy);
                return float4(0.0, 0.0, 0.0, 0.0);
            }
            ENDHLSL
        }
    }
