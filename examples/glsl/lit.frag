#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/scene.glsl"

layout(set = 1, binding = 0) uniform sampler2D albedo;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec2 surfaceUV;
layout(location = 0) out vec4 colour;

void main() {
    vec4 base = texture(albedo, surfaceUV);
    vec3 normal = normalize(worldNormal);
    vec3 toEye = scene.eye.xyz - worldPosition;

    vec3 lit = 0.05 * base.rgb;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 toLight = scene.lights[i].position.xyz - worldPosition;
        float falloff = clamp(1.0 - length(toLight) / scene.lights[i].position.w, 0.0, 1.0);
        vec3 direction = normalize(toLight);
        float diffuse = max(dot(normal, direction), 0.0);
        float specular = pow(max(dot(normal, normalize(direction + normalize(toEye))), 0.0), 32.0);
        lit += scene.lights[i].colour.rgb * falloff * (base.rgb * diffuse + specular);
    }
#ifdef FOG
    lit = mix(scene.fog.rgb, lit, exp2(-scene.fog.a * length(toEye)));
#endif
    colour = vec4(lit, base.a);
}
