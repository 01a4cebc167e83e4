#ifndef NOISE_GLSL
#define NOISE_GLSL

float hash(vec2 cell) {
    vec2 mixed = fract(cell * vec2(0.1731, 0.2917));
    mixed += dot(mixed, mixed.yx + 23.57);
    return fract(mixed.x * mixed.y);
}

// Smooth value noise, from 0 to 1.
float noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 blend = smoothstep(0.0, 1.0, p - cell);
    float below = mix(hash(cell), hash(cell + vec2(1, 0)), blend.x);
    float above = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), blend.x);
    return mix(below, above, blend.y);
}

#endif
