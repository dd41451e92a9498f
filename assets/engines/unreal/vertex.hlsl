float2 node_corner(float motion_scale, float random, float3 to_eye, float phase, float2 place) {
    return sixway_corner(node_frames(motion_scale, random, to_eye, phase), place);
}
};

SixwayNode node;
float2 from_pivot = scale * node.node_corner(motion_scale, random, own_to_eye, phase, Place);
return from_pivot.x * axes[0] + from_pivot.y * axes[1] - (to_eye - CornerToEye);
