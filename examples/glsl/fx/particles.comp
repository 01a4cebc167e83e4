#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const float BOUNCE = 0.5;

struct Particle {
    vec4 position;
    vec4 velocity;
};

layout(set = 0, binding = 0) buffer Particles { Particle particles[]; };

layout(push_constant) uniform Step {
    vec3 gravity;
    float seconds;
    uint count;
} tick;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= tick.count) {
        return;
    }
    Particle p = particles[index];
    p.velocity.xyz += tick.gravity * tick.seconds;
    p.position.xyz += p.velocity.xyz * tick.seconds;
    if (p.position.y < 0.0) {
        p.position.y = -p.position.y;
        p.velocity.y *= -BOUNCE;
    }
    particles[index] = p;
}
