#version 450
// Finds the median of each channel of a tile. The three histograms are wanted
// one after another, so they merge into one.
layout(local_size_x = 64) in;

layout(push_constant) uniform Tile { uint size; };
layout(binding = 0) readonly buffer Texels { uint texels[]; };
layout(binding = 1) writeonly buffer Medians { uvec4 medians[]; };

uint median(uint first, uint shift) {
	uint histogram[256];
	for (uint level = 0; level < 256; level++) {
		histogram[level] = 0;
	}
	for (uint i = 0; i < size; i++) {
		histogram[texels[first + i] >> shift & 255]++;
	}
	uint level = 0;
	for (uint seen = histogram[0]; 2 * seen < size; seen += histogram[level]) {
		level++;
	}
	return level;
}

void main() {
	uint tile = gl_GlobalInvocationID.x, first = tile * size;
	medians[tile] = uvec4(median(first, 0), median(first, 8), median(first, 16), 255);
}
