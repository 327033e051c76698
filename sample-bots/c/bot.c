/* A Palestra bot that plays every game at random. Make `choose` cleverer.
 *
 * The referee's JSON has no spaces between its parts, so it is read in place.
 * A value is a pointer to its first character.
 */
#define _POSIX_C_SOURCE 200809L /* for getline */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the comma, colon or bracket that follows a value. */
static const char *end_of(const char *at) {
    int depth = 0;
    bool quoted = false;
    for (; *at && (quoted || depth > 0 || !strchr(",:]}", *at)); at++) {
        if (*at == '"') quoted = !quoted;
        else if (*at == '\\' && at[1]) at++;
        else if (!quoted && strchr("[{", *at)) depth++;
        else if (!quoted && strchr("]}", *at)) depth--;
    }
    return at;
}

/* Returns the next value in the same list or object, or NULL at the end. */
static const char *next(const char *value) {
    const char *end = end_of(value);
    return *end == ',' || *end == ':' ? end + 1 : NULL;
}

/* Tells whether a value is the string `text`. */
static bool is(const char *value, const char *text) {
    size_t length = strlen(text);
    return value && *value == '"' && strncmp(value + 1, text, length) == 0 &&
           value[length + 1] == '"';
}

/* Returns the value of an object's field, or NULL if there is no such field. */
static const char *field(const char *object, const char *name) {
    for (const char *key = object + 1; key && *key == '"'; key = next(next(key))) {
        if (is(key, name)) return next(key);
    }
    return NULL;
}

/* Picks one of the turn's "legal" moves. The position is in its "state". */
static const char *choose(const char *turn) {
    const char *choice = NULL;
    int seen = 0;
    for (const char *move = field(turn, "legal") + 1; move; move = next(move)) {
        if (rand() % ++seen == 0) choice = move;
    }
    return choice;
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *type = field(line, "type");
        if (is(type, "start")) {
            srand((unsigned)atol(field(line, "seed")));
            puts("{\"ready\":true}");
        } else if (is(type, "turn")) {
            const char *move = choose(line);
            int length = (int)(end_of(move) - move);
            printf("{\"ply\":%ld,\"move\":%.*s}\n", atol(field(line, "ply")), length, move);
        }
        /* Without the flush, the line would wait in a buffer until time runs out. */
        fflush(stdout);
    }
    free(line);
    return 0;
}
