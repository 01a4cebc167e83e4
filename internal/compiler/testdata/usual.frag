#version 460
layout(location = 0) in vec4 tint;
layout(location = 1) flat in int count;
layout(location = 0) out vec4 colour;

float shape(float x) {
    if (x < 0.25) return 0.0;
    if (x < 0.5) return x * x;
    else return sqrt(x);
}

void main() {
    if (tint.a < 0.5) discard;
    vec4 sum = tint;
    for (int i = 0; i < count; i++) {
        if (sum.x > 4.0) continue;
        sum += shape(sum.y);
    }
    colour = sum;
}
