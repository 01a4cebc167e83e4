/* The least Vulkan 1.3 that draws one triangle, with no window. Any failure ends the program. */
#ifndef RENDERER_H
#define RENDERER_H

#include <stddef.h>
#include <stdint.h>

enum { FRAME_SIZE = 256 };
typedef enum { VERTEX, FRAGMENT } stage;

void renderer_start(void);
void renderer_set_shader(stage which, const uint32_t *code, size_t size);
/* Returns RGBA pixels, or NULL until both shaders are set. */
const uint8_t *renderer_draw(void);

#endif
