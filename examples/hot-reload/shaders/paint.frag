#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec3 tint = vec3(1.0, 0.0, 0.0); // change this, and save
    colour = vec4(tint * (1.0 - smoothstep(0.3, 0.5, distance(uv, vec2(0.5)))), 1.0);
}
