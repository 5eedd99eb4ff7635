// A UCI engine for Windows: a wrapper around plylab's own, whose strength one edit can change.

#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#define SETTING "search.leaf=static"

// A process that would outlive the engine, unless plylab ends it.
static void start_stray(const char *name) {
    char line[MAX_PATH];
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION started;
    snprintf(line, sizeof line, "engine stray %s", name);
    CreateProcessA(NULL, line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "stray")) {
        // Longer than any check waits for it to be killed.
        Sleep(600 * 1000);
        return 0;
    }
    if (!strcmp(mode, "with-stray")) start_stray(argv[2]);
    return _spawnlp(_P_WAIT, "plylab", "plylab", "uci", "textbook", SETTING, NULL);
}
