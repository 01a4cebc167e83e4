/* Draws shaders/paint.frag into frame.ppm, and again whenever it is saved.
 *
 *     cc -I../../include main.c renderer.c -lvulkan -o hot-reload
 *     shaderd watch shaders &
 *     ./hot-reload
 */
#define SHADERD_IMPLEMENTATION
#include <poll.h>
#include <shaderd.h>
#include <stdio.h>

#include "renderer.h"

static void save(const uint8_t *pixels) {
    FILE *file = fopen("frame.ppm", "wb");
    if (!file) return;
    fprintf(file, "P6 %d %d 255\n", FRAME_SIZE, FRAME_SIZE);
    for (int i = 0; i < FRAME_SIZE * FRAME_SIZE; i++) fwrite(pixels + 4 * i, 1, 3, file);
    fclose(file);
}

int main(void) {
    renderer_start();
    shaderd *daemon = shaderd_open(NULL);
    if (!daemon) return 1;
    int vertex = shaderd_watch(daemon, "shaders/screen.vert", NULL, NULL);
    shaderd_watch(daemon, "shaders/paint.frag", NULL, NULL);

    for (;; poll(NULL, 0, 16)) { /* a frame */
        shaderd_update update;
        int changed = 0;
        while (shaderd_poll(daemon, &update)) {
            if (update.error) printf("keeping the last good shader: %s\n", update.error);
            if (update.code) {
                renderer_set_shader(update.shader == vertex ? VERTEX : FRAGMENT, update.code, update.size);
                changed = 1;
            }
        }
        const uint8_t *pixels = changed ? renderer_draw() : NULL;
        if (pixels) {
            const uint8_t *centre = pixels + 4 * (FRAME_SIZE / 2 * FRAME_SIZE + FRAME_SIZE / 2);
            save(pixels);
            printf("centre pixel: %d %d %d\n", centre[0], centre[1], centre[2]);
        }
        fflush(stdout);
    }
}
