            #pragma target 3.5
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_particles
            #pragma multi_compile_fog

            #include "UnityCG.cginc"
            #include "UnityLightingCommon.cginc"
            #include "AutoLight.cginc"

            UNITY_DECLARE_DEPTH_TEXTURE(_CameraDepthTexture);

            struct Attributes {
                SpriteStreams streams;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            // Unity's macros know `pos`, `_LightCoord` and `fogCoord` by name.
            struct Varyings {
                float4 pos : SV_POSITION;
                SpriteVaryings sprite;
                float4 on_screen : TEXCOORD7;
                nointerpolation float has_vertex_lights : TEXCOORD8;
                UNITY_FOG_COORDS(9)
                DECLARE_LIGHT_COORDS(10)
                UNITY_VERTEX_OUTPUT_STEREO
            };

            struct Corner {
                float4 vertex;
            };

            Varyings vert(Attributes input) {
                Varyings output = (Varyings)0;
                UNITY_SETUP_INSTANCE_ID(input);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
                float3 pivot = mul(unity_ObjectToWorld, float4(input.streams.centre_age.xyz, 1.0)).xyz;
                float3 to_eye = unity_OrthoParams.w == 0.0 ? UnityWorldSpaceViewDir(pivot) : UNITY_MATRIX_V[2].xyz;
                output.sprite = sprite_corner(input.streams, unity_ObjectToWorld, UNITY_MATRIX_V, to_eye, false);
                output.pos = UnityWorldToClipPos(output.sprite.position);
                output.on_screen = ComputeScreenPos(output.pos);
                // Only the vertex stage is told of this keyword.
            #ifdef VERTEXLIGHT_ON
                output.has_vertex_lights = 1.0;
            #endif
                UNITY_TRANSFER_FOG(output, output.pos);
                // The next macro reads `v.vertex`, in object space.
                Corner v = { mul(unity_WorldToObject, float4(output.sprite.position, 1.0)) };
                COMPUTE_LIGHT_COORDS(output)
                return output;
            }

            float soft_share(Varyings input) {
            #ifdef SOFTPARTICLES_ON
                float depth = SAMPLE_DEPTH_TEXTURE_PROJ(_CameraDepthTexture, UNITY_PROJ_COORD(input.on_screen));
                float perspective = LinearEyeDepth(depth);
            #if UNITY_REVERSED_Z
                depth = 1.0 - depth;
            #endif
                depth = unity_OrthoParams.w == 0.0 ? perspective : lerp(_ProjectionParams.y, _ProjectionParams.z, depth);
                return sprite_soft(input.sprite, depth, -UnityWorldToViewPos(input.sprite.position).z);
            #else
                return 1.0;
            #endif
            }
