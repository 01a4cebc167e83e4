#ifndef SCENE_GLSL
#define SCENE_GLSL

#ifndef LIGHTS
#define LIGHTS 4
#endif

struct Light {
    vec4 position; // w is the radius
    vec4 colour;
};

layout(set = 0, binding = 0) uniform Scene {
    mat4 viewProjection;
    vec4 eye;
    vec4 fog; // a is the density
    Light lights[4];
} scene;

#endif
