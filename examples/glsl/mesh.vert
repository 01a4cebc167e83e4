#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/scene.glsl"

layout(push_constant) uniform Object { mat4 model; } object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec2 surfaceUV;

void main() {
    vec4 world = object.model * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(object.model) * normal;
    surfaceUV = uv;
    gl_Position = scene.viewProjection * world;
}
