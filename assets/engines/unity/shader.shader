// Six-way lit smoke for a Particle System, in URP and the Built-in Render Pipeline. Written by sixway.
Shader "@name@"
{
    Properties
    {
        [NoScaleOffset] _SixwayA ("Lightmap A", 2D) = "black" {}
        [NoScaleOffset] _SixwayB ("Lightmap B", 2D) = "black" {}
        @motion_attribute@[NoScaleOffset] _SixwayMotion ("Motion Vectors", 2D) = "linearGray" {}
        @emission_attribute@[NoScaleOffset] _SixwayEmission ("Emission Sheet", 2D) = "black" {}
        _Color ("Color", Color) = (@colour@, 1)
        [ToggleUI] _UseAbsorption ("Use Color Absorption", Float) = @_UseAbsorption@
        _Absorption ("Absorption Strength", Range(0, 1)) = @_Absorption@
        _FireStrength ("Fire Strength", Float) = @_FireStrength@
        @motion_attribute@_MotionScale ("Motion Vector Scale", Float) = @_MotionScale@
        _Softness ("Soft Particle Depth", Float) = @_Softness@
        _RandomStart ("Random Start", Range(0, 1)) = @_RandomStart@
        [ToggleUI] _FaceCamera ("Turn To Camera", Float) = @_FaceCamera@
        [ToggleUI] _CastShadows ("Cast Shadows", Float) = @_CastShadows@
        [ToggleUI] _ReceiveShadows ("Receive Shadows", Float) = @_ReceiveShadows@
    }

    HLSLINCLUDE
@library@
@sprite@
    ENDHLSL

@subshaders@
}
