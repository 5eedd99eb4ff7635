// A UCI engine for Windows: a wrapper around plylab's own, whose strength one edit can change.

#include <process.h>
#include <string.h>
#include <windows.h>

#define SETTING "search.leaf=static"

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "stray")) {
        // Longer than any check waits for it to be killed.
        Sleep(600 * 1000);
        return 0;
    }
    if (!strcmp(mode, "with-stray")) _spawnl(_P_NOWAIT, _pgmptr, "engine", "stray", argv[2], NULL);
    return _spawnlp(_P_WAIT, "plylab", "plylab", "uci", "textbook", SETTING, NULL);
}
