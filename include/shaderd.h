/* shaderd.h: hot reload from a running `shaderd watch`, for a frame loop. C99 or C++, POSIX. MIT licence.
 *
 * In one source file, define SHADERD_IMPLEMENTATION before including this. Then:
 *
 *     shaderd *daemon = shaderd_open(NULL);
 *     int glow = shaderd_watch(daemon, "shaders/glow.frag", NULL, NULL);
 *     ...
 *     shaderd_update update;
 *     while (shaderd_poll(daemon, &update)) {   // once a frame
 *         if (update.error) show(update.error);
 *         if (update.code && update.shader == glow) rebuild_pipeline(update.code, update.size);
 *     }
 *
 * Nothing here waits. The daemon may start later, stop and come back: on each
 * connection every shader is checked again. Use one shaderd from one thread at a time.
 */
#ifndef SHADERD_H
#define SHADERD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shaderd shaderd;

/* The pointers are valid until the next call of shaderd_poll. */
typedef struct shaderd_update {
    int shader;             /* as shaderd_watch returned it */
    const uint32_t *code;   /* new SPIR-V, or NULL: keep what you have */
    size_t size;            /* in bytes */
    const char *reflection; /* JSON, with new code */
    const char *error;      /* why the shader is broken now, or NULL */
} shaderd_update;

/* NULL finds the socket as the shaderd command does: by SHADERD_SOCKET, or in
 * SHADERD_CACHE or the user's cache. Returns NULL only if memory runs out. */
shaderd *shaderd_open(const char *socket_path);

/* Asks for a shader now and whenever it changes. variant and entry may be NULL
 * if there is only one. Returns 0, 1, 2 and so on, or -1 if memory runs out. */
int shaderd_watch(shaderd *s, const char *path, const char *variant, const char *entry);

/* Returns 1 and fills in an update if there is one, and 0 if not. */
int shaderd_poll(shaderd *s, shaderd_update *update);

int shaderd_connected(const shaderd *s);

void shaderd_close(shaderd *s);

#ifdef __cplusplus
}
#endif
#endif

#if defined(SHADERD_IMPLEMENTATION) && !defined(SHADERD_IMPLEMENTED)
#define SHADERD_IMPLEMENTED

/* An event only marks a shader dirty. A dirty shader's record is then asked for,
 * and its code and reflection if they are new, one request at a time. Requests are
 * HTTP/1.0, so that an answer is never chunked and ends with its connection. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { SHADERD__PATH = 4096, SHADERD__DIGEST = 65, SHADERD__CHUNK = 16384 };
typedef enum { SHADERD__RECORD, SHADERD__CODE, SHADERD__REFLECTION } shaderd__step;

typedef struct {
    int fd;
    char *data; /* what has arrived, with a NUL after it */
    size_t size, capacity;
} shaderd__connection;

typedef struct { char code[SHADERD__DIGEST], reflection[SHADERD__DIGEST]; } shaderd__digests;

typedef struct {
    char *route;
    char name[256]; /* the last part of its path */
    int dirty, broken;
    shaderd__digests delivered;
} shaderd__shader;

struct shaderd {
    char socket_path[SHADERD__PATH];
    time_t last_attempt;
    shaderd__connection events, request;
    int subscribed;
    shaderd__shader *shaders;
    int count;

    /* The update that is being fetched. */
    int current;
    shaderd__step step;
    shaderd__digests wanted;
    uint32_t *code;
    size_t code_size;
    char error[2048];
};

static void shaderd__hang_up(shaderd__connection *c) {
    if (c->fd >= 0) close(c->fd);
    c->fd = -1;
}

static const char *shaderd__variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static int shaderd__find_socket(const shaderd *s, struct sockaddr_un *address) {
    const char *path = *s->socket_path ? s->socket_path : shaderd__variable("SHADERD_SOCKET");
    char note[SHADERD__PATH];
    if (!path) {
        const char *base = shaderd__variable("SHADERD_CACHE"), *below = "";
#ifdef __APPLE__
        if (!base) base = shaderd__variable("HOME"), below = "/Library/Caches/shaderd";
#else
        if (!base) base = shaderd__variable("XDG_CACHE_HOME"), below = "/shaderd";
        if (!base) base = shaderd__variable("HOME"), below = "/.cache/shaderd";
#endif
        snprintf(note, sizeof note, "%s%s/socket-path", base ? base : "", below);
        FILE *file = fopen(note, "r");
        if (!file) return 0;
        path = fgets(note, sizeof note, file);
        fclose(file);
        if (!path) return 0;
        note[strcspn(note, "\n")] = 0;
    }
    memset(address, 0, sizeof *address);
    if (strlen(path) >= sizeof address->sun_path) return 0;
    address->sun_family = AF_UNIX;
    memcpy(address->sun_path, path, strlen(path));
    return 1;
}

/* A local socket connects at once or not at all, and a new one has room for a request. */
static int shaderd__get(const shaderd *s, shaderd__connection *c, const char *route) {
    static const char version[] = " HTTP/1.0\r\n\r\n";
    const char *parts[] = {"GET ", route, version};
    struct sockaddr_un address;
    int flags = 0;
    shaderd__hang_up(c);
    c->size = 0;
    if (!shaderd__find_socket(s, &address) || (c->fd = socket(AF_UNIX, SOCK_STREAM, 0)) < 0) return 0;
    fcntl(c->fd, F_SETFL, O_NONBLOCK);
    fcntl(c->fd, F_SETFD, FD_CLOEXEC);
#ifdef MSG_NOSIGNAL
    flags = MSG_NOSIGNAL;
#else
    int on = 1;
    setsockopt(c->fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    int ok = connect(c->fd, (struct sockaddr *)&address, sizeof address) == 0;
    for (int i = 0; ok && i < 3; i++) ok = send(c->fd, parts[i], strlen(parts[i]), flags) == (ssize_t)strlen(parts[i]);
    if (!ok) shaderd__hang_up(c);
    return ok;
}

/* Takes what has arrived, and returns whether more may come. */
static int shaderd__receive(shaderd__connection *c) {
    while (c->fd >= 0) {
        if (c->capacity - c->size <= SHADERD__CHUNK) {
            size_t capacity = 2 * (c->capacity + SHADERD__CHUNK);
            char *data = (char *)realloc(c->data, capacity);
            if (!data) {
                c->size = 0;
                shaderd__hang_up(c);
                break;
            }
            c->data = data, c->capacity = capacity;
        }
        ssize_t got = recv(c->fd, c->data + c->size, SHADERD__CHUNK, 0);
        if (got > 0) c->size += (size_t)got;
        c->data[c->size] = 0;
        if (got < 0 && errno == EAGAIN) return 1;
        if (got == 0 || (got < 0 && errno != EINTR)) shaderd__hang_up(c);
    }
    return 0;
}

/* Copies the first string after a key such as "\"path\":\"". Within a JSON string
 * a quote has a backslash before it, so a key cannot match there. */
static const char *shaderd__string(const char *json, const char *key, char *out, size_t room) {
    const char *at = strstr(json, key);
    size_t size = 0;
    for (at = at ? at + strlen(key) : ""; *at && *at != '"'; at++) {
        char c = *at;
        if (c == '\\' && at[1]) c = *++at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
        if (size + 1 < room) out[size++] = c;
    }
    out[size] = 0;
    return out;
}

static const char *shaderd__last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void shaderd__read_events(shaderd *s) {
    if (s->events.fd < 0 && time(NULL) != s->last_attempt) {
        s->last_attempt = time(NULL), s->subscribed = 0;
        shaderd__get(s, &s->events, "/v1/events");
    }
    if (!shaderd__receive(&s->events)) return;
    char *line = s->events.data, *end, path[SHADERD__PATH];
    for (; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = 0;
        /* Once the daemon has answered, no change can fall between a request and the events. */
        int all = !s->subscribed || strcmp(line, "event: resync") == 0;
        s->subscribed = 1;
        if (!all && !strstr(line, "\"target\":\"spirv\"")) continue;
        /* The folder may be spelled in other ways; asking about a namesake does no harm. */
        const char *name = shaderd__last_part(shaderd__string(line, "\"path\":\"", path, sizeof path));
        for (int i = 0; i < s->count; i++) s->shaders[i].dirty |= all || strcmp(name, s->shaders[i].name) == 0;
    }
    s->events.size -= (size_t)(line - s->events.data);
    memmove(s->events.data, line, s->events.size + 1);
}

static void shaderd__ask(shaderd *s, shaderd__step step) {
    char blob[16 + SHADERD__DIGEST];
    snprintf(blob, sizeof blob, "/v1/blob/%s", step == SHADERD__CODE ? s->wanted.code : s->wanted.reflection);
    s->step = step;
    if (!shaderd__get(s, &s->request, step == SHADERD__RECORD ? s->shaders[s->current].route : blob)) {
        shaderd__hang_up(&s->events); /* which makes everything be asked again later */
    }
}

static void shaderd__describe(shaderd *s, const char *record) {
    const char *first = strstr(record, "{\"severity\":\"error\"");
    char file[512], message[1024];
    if (!first) {
        shaderd__string(record, "{\"error\":\"", s->error, sizeof s->error);
        return;
    }
    const char *line = strstr(first, "\"line\":"), *text = strstr(first, "\"message\":");
    snprintf(s->error, sizeof s->error, "%s:%d: %s", shaderd__string(first, "\"file\":\"", file, sizeof file),
             line && text && line < text ? atoi(line + strlen("\"line\":")) : 0,
             shaderd__string(first, "\"message\":\"", message, sizeof message));
}

/* Returns whether the record alone is an update. A broken shader's code is its last good one. */
static int shaderd__read_record(shaderd *s, const char *record) {
    shaderd__shader *shader = &s->shaders[s->current];
    int was_broken = shader->broken;
    shaderd__describe(s, record);
    shader->broken = *s->error != 0;
    shaderd__string(record, shader->broken ? "\"last_good\":\"" : "\"sha256\":\"", s->wanted.code, SHADERD__DIGEST);
    shaderd__string(record, shader->broken ? "\"last_good_metadata\":\"" : "\"metadata_sha256\":\"",
                    s->wanted.reflection, SHADERD__DIGEST);
    if (*s->wanted.code && strcmp(s->wanted.code, shader->delivered.code) != 0) {
        shaderd__ask(s, SHADERD__CODE);
        return 0;
    }
    return shader->broken || was_broken;
}

/* Deals with a finished request, and returns whether that completes an update. */
static int shaderd__read_answer(shaderd *s, shaderd_update *update) {
    const char *head = s->request.size ? s->request.data : "";
    const char *body = strstr(head, "\r\n\r\n"), *length = strstr(head, "\r\nContent-Length: ");
    size_t size = body ? s->request.size - (size_t)((body += 4) - head) : 0;
    int status = body ? atoi(head + strcspn(head, " ")) : 0;
    int cut_short = !body || (length && length < body && strtoul(length + strlen("\r\nContent-Length: "), NULL, 10) != size);
    if (cut_short || status >= 500 || (status != 200 && s->step != SHADERD__RECORD)) {
        shaderd__hang_up(&s->events);
        return 0;
    }
    memset(update, 0, sizeof *update);
    if (s->step == SHADERD__RECORD && !shaderd__read_record(s, body)) return 0;
    if (s->step == SHADERD__CODE) {
        free(s->code);
        if ((s->code = (uint32_t *)malloc(size)) == NULL) return 0;
        memcpy(s->code, body, s->code_size = size);
        shaderd__ask(s, SHADERD__REFLECTION);
        return 0;
    }
    if (s->step == SHADERD__REFLECTION) {
        s->shaders[s->current].delivered = s->wanted;
        update->code = s->code, update->size = s->code_size, update->reflection = body;
    }
    update->shader = s->current;
    update->error = *s->error ? s->error : NULL;
    return 1;
}

int shaderd_poll(shaderd *s, shaderd_update *update) {
    shaderd__read_events(s);
    if (s->request.fd >= 0 && !shaderd__receive(&s->request) && shaderd__read_answer(s, update)) return 1;
    for (int i = 0; i < s->count && s->request.fd < 0 && shaderd_connected(s); i++) {
        s->current = (s->current + 1) % s->count;
        if (s->shaders[s->current].dirty) {
            s->shaders[s->current].dirty = 0;
            shaderd__ask(s, SHADERD__RECORD);
        }
    }
    return 0;
}

static char *shaderd__append(char *at, const char *key, const char *value) {
    at += strlen(strcpy(at, key));
    for (; value && *value; value++) at += snprintf(at, 4, "%%%02X", (unsigned char)*value);
    return at;
}

int shaderd_watch(shaderd *s, const char *path, const char *variant, const char *entry) {
    char folder[SHADERD__PATH] = "";
    if (*path != '/' && !getcwd(folder, sizeof folder)) return -1;
    shaderd__shader *shaders = (shaderd__shader *)realloc(s->shaders, ((size_t)s->count + 1) * sizeof *shaders);
    if (!shaders) return -1;
    s->shaders = shaders;
    shaderd__shader *shader = (shaderd__shader *)memset(&shaders[s->count], 0, sizeof *shader);
    size_t text = strlen(folder) + strlen(path) + (variant ? strlen(variant) : 0) + (entry ? strlen(entry) : 0);
    char *at = shader->route = (char *)malloc(64 + 3 * text);
    if (!at) return -1;
    at = shaderd__append(at, "/v1/shader?target=spirv&path=", folder);
    at = shaderd__append(at, *folder ? "/" : "", path);
    shaderd__append(shaderd__append(at, "&variant=", variant), "&entry=", entry);
    snprintf(shader->name, sizeof shader->name, "%s", shaderd__last_part(path));
    shader->dirty = 1;
    return s->count++;
}

shaderd *shaderd_open(const char *socket_path) {
    shaderd *s = (shaderd *)calloc(1, sizeof *s);
    if (!s) return NULL;
    s->events.fd = s->request.fd = -1;
    snprintf(s->socket_path, sizeof s->socket_path, "%s", socket_path ? socket_path : "");
    return s;
}

int shaderd_connected(const shaderd *s) { return s->events.fd >= 0 && s->subscribed; }

void shaderd_close(shaderd *s) {
    if (!s) return;
    shaderd__hang_up(&s->events);
    shaderd__hang_up(&s->request);
    for (int i = 0; i < s->count; i++) free(s->shaders[i].route);
    free(s->shaders);
    free(s->events.data);
    free(s->request.data);
    free(s->code);
    free(s);
}

#endif
