#version 450
// Sorts a pixel's transparent fragments by depth, and blends them. Both arrays
// are wanted at once, so they interleave: the depth takes the colour's spare lane.
layout(local_size_x = 64) in;

struct Fragment { vec3 color; float depth; };
layout(binding = 0) readonly buffer Fragments { Fragment fragments[]; };
layout(binding = 1) readonly buffer Counts { uint counts[]; };
layout(binding = 2) writeonly buffer Pixels { vec4 pixels[]; };

const uint most = 96;

void main() {
	uint pixel = gl_GlobalInvocationID.x, count = min(counts[pixel], most);
	vec3 colors[most];
	float depths[most];
	for (uint i = 0; i < count; i++) {
		Fragment next = fragments[pixel * most + i];
		uint at = i;
		for (; at > 0 && depths[at - 1] < next.depth; at--) {
			colors[at] = colors[at - 1];
			depths[at] = depths[at - 1];
		}
		colors[at] = next.color;
		depths[at] = next.depth;
	}
	vec3 blended = vec3(0);
	for (uint i = 0; i < count; i++) {
		blended = mix(blended, colors[i], 0.5);
	}
	pixels[pixel] = vec4(blended, 1);
}
