#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common/noise.glsl"

layout(push_constant) uniform Glow {
    vec4 tint;
    float time;
} glow;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    float flicker = 0.0;
    float weight = 0.5;
    for (int octave = 0; octave < 3; octave++) {
        flicker += weight * noise(uv * 4.0 / weight + glow.time);
        weight *= 0.5;
    }
    float core = 1.0 - smoothstep(0.1, 0.5, distance(uv, vec2(0.5)));
    colour = glow.tint * core * (0.6 + flicker);
}
