/* A rules program that answers at once: two seats take turns for 40 plies, with 7 moves each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    static const char key[] = "\"state\":";
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        const char *state = strstr(line, key);
        int ply = state ? atoi(state + strlen(key)) + 1 : 0;
        if (strstr(line, "\"describe\"")) {
            puts("{\"name\":\"counting\",\"min_players\":2,\"max_players\":2}");
        } else if (ply == 40) {
            puts("{\"state\":40,\"scores\":[1,0]}");
        } else {
            printf("{\"state\":%d,\"to_move\":%d,\"legal\":%s}\n", ply, ply % 2,
                   "[\"1\",\"2\",\"3\",\"4\",\"5\",\"6\",\"7\"]");
        }
        fflush(stdout);
    }
    return 0;
}
