    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" "PreviewType" = "Plane" }
        Cull Off

        Pass
        {
            Name "ForwardBase"
            Tags { "LightMode" = "ForwardBase" }
            Blend One OneMinusSrcAlpha
            ZWrite Off

            HLSLPROGRAM
            #pragma multi_compile _ VERTEXLIGHT_ON
@forward@

            // The four lamps that are too faint for a pass of their own.
            float3 under_vertex_lights(SpriteVaryings sprite, SixwaySmoke smoke) {
                float3 lights = float3(0.0, 0.0, 0.0);
                [unroll] for (int index = 0; index < 4; index++) {
                    float3 to_light = float3(unity_4LightPosX0[index], unity_4LightPosY0[index], unity_4LightPosZ0[index]) - sprite.position;
                    float squared = max(dot(to_light, to_light), 1e-6);
                    float3 light = unity_LightColor[index].rgb / (1.0 + squared * unity_4LightAtten0[index]);
                    lights += sprite_direct(sprite, smoke, to_light * rsqrt(squared), light);
                }
                return lights;
            }

            float3 under_probes(SpriteVaryings sprite, SixwaySmoke smoke) {
                // Its rows are the terms along x, y and z, and the constant one.
                float4x3 terms = transpose(float3x4(unity_SHAr, unity_SHAg, unity_SHAb));
            #if UNITY_LIGHT_PROBE_PROXY_VOLUME
                if (unity_ProbeVolumeParams.x == 1.0) {
                    terms = float4x3(
                        SHEvalLinearL0L1_SampleProbeVolume(half4(1, 0, 0, 0), sprite.position),
                        SHEvalLinearL0L1_SampleProbeVolume(half4(0, 1, 0, 0), sprite.position),
                        SHEvalLinearL0L1_SampleProbeVolume(half4(0, 0, 1, 0), sprite.position),
                        SHEvalLinearL0L1_SampleProbeVolume(half4(0, 0, 0, 1), sprite.position));
                }
            #endif
                float3x4 colours = transpose(terms);
                return sprite_ambient(sprite, smoke, colours[0], colours[1], colours[2]);
            }

            float4 frag(Varyings input) : SV_Target {
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
                SpriteVaryings sprite = input.sprite;
                SixwaySmoke smoke = sprite_smoke(sprite);
                float3 lights = under_probes(sprite, smoke) + sprite_direct(sprite, smoke, _WorldSpaceLightPos0.xyz, _LightColor0.rgb);
                if (input.has_vertex_lights > 0.5) {
                    lights += under_vertex_lights(sprite, smoke);
                }
                float4 colour = sprite_to_target(sixway_composed(smoke, lights) * soft_share(input));
                UNITY_APPLY_FOG_COLOR(input.fogCoord, colour, unity_FogColor * colour.a);
                return colour;
            }
            ENDHLSL
        }

        Pass
        {
            Name "ForwardAdd"
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One
            ColorMask RGB
            ZWrite Off

            HLSLPROGRAM
            #pragma multi_compile_fwdadd
@forward@

            float4 frag(Varyings input) : SV_Target {
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
                SpriteVaryings sprite = input.sprite;
                SixwaySmoke smoke = sprite_smoke(sprite);
                // The base pass has drawn the fire.
                smoke.glow = float3(0.0, 0.0, 0.0);
                UNITY_LIGHT_ATTENUATION(attenuation, input, sprite.position);
                float3 to_light = normalize(UnityWorldSpaceLightDir(sprite.position));
                float3 lights = sprite_direct(sprite, smoke, to_light, _LightColor0.rgb * attenuation);
                float4 colour = sprite_to_target(sixway_composed(smoke, lights) * soft_share(input));
                UNITY_APPLY_FOG_COLOR(input.fogCoord, colour, float4(0.0, 0.0, 0.0, 0.0));
                return colour;
            }
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_shadowcaster

            #include "UnityCG.cginc"

            struct Varyings {
                float4 pos : SV_POSITION;
                SpriteVaryings sprite;
            };

            struct FromLight {
                float3 vec;
            };

            Varyings vert(SpriteStreams streams) {
                float3 to_light = UnityWorldSpaceLightDir(sprite_middle(streams, unity_ObjectToWorld));
                Varyings output;
                output.sprite = sprite_corner(streams, unity_ObjectToWorld, UNITY_MATRIX_V, to_light, true);
                output.pos = UnityWorldToClipPos(output.sprite.position);
            #if !defined(SHADOWS_CUBE) || defined(SHADOWS_CUBE_IN_DEPTH_TEX)
                output.pos = UnityApplyLinearShadowBias(output.pos);
            #endif
                return output;
            }

            float4 frag(Varyings input) : SV_Target {
                sprite_dither(input.sprite, input.pos.xy);
                // Unity's macro reads this field where a point light's shadow map holds distances.
                FromLight caster = { input.sprite.position - _LightPositionRange.xyz };
                SHADOW_CASTER_FRAGMENT(caster)
            }
            ENDHLSL
        }
    }
