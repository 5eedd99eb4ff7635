// A Windows program that runs Linux's TOOL, such as git, with Windows's paths translated.
// Wine gives a Linux program none of its handles, so the three streams go through files.

#include <ctype.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define ALTERNATES ".git/objects/info/alternates"
#define HOST_SCRIPT "cd \"$1\" || exit; exec <\"$2\" >\"$3\" 2>\"$4\"; shift 4; exec env \"$@\""

static void *checked(void *pointer) {
    if (!pointer) {
        fputs("the bridge to " TOOL " has failed\n", stderr);
        exit(125);
    }
    return pointer;
}

static void *wine_function(const char *library, const char *name) {
    return checked(GetProcAddress(GetModuleHandleA(library), name));
}

static int is_absolute(const char *path) {
    return isalpha((unsigned char)path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
}

static char *host_path(const char *path) {
    char *(*translate)(const WCHAR *) = wine_function("kernel32", "wine_get_unix_file_name");
    WCHAR wide[4096];
    MultiByteToWideChar(CP_ACP, 0, path, -1, wide, ARRAYSIZE(wide));
    return checked(translate(wide));
}

// Translates PATH and KEY=PATH.
static char *host_word(char *word) {
    char *equals = strchr(word, '=');
    char *value = equals ? equals + 1 : word;
    if (!is_absolute(value)) return word;
    char *path = host_path(value);
    char *whole = checked(malloc(strlen(word) + strlen(path) + 1));
    sprintf(whole, "%.*s%s", (int)(value - word), word, path);
    return whole;
}

// The one path that plylab gives git in a file.
static void translate_alternates(void) {
    char path[4096] = "";
    FILE *file = fopen(ALTERNATES, "rb");
    if (!file) return;
    fgets(path, sizeof path, file);
    fclose(file);
    if (!is_absolute(path)) return;
    file = checked(fopen(ALTERNATES, "wb"));
    fputs(host_path(path), file);
    fclose(file);
}

static void copy(FILE *from, FILE *to) {
    char bytes[4096];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, count, to);
    fclose(from);
    fclose(to);
}

int main(int argc, char **argv, char **variables) {
    char folder[MAX_PATH], streams[3][MAX_PATH];
    char *words[1024] = {"/bin/sh", "-c", HOST_SCRIPT, "bridge", host_path(".")};
    size_t count = 5;
    GetTempPathA(MAX_PATH, folder);
    for (int stream = 0; stream < 3; stream++) {
        _setmode(stream, _O_BINARY);
        GetTempFileNameA(folder, "ply", 0, streams[stream]);
        words[count++] = host_path(streams[stream]);
    }
    for (; *variables; variables++) {
        if (!strncmp(*variables, "GIT_", 4)) words[count++] = host_word(*variables);
    }
    words[count++] = TOOL;
    int prints_path = 0;
    for (int index = 1; index < argc && count < ARRAYSIZE(words) - 1; index++) {
        prints_path |= !strcmp(argv[index], "rev-parse");
        words[count++] = host_word(argv[index]);
    }
    translate_alternates();

    int (*run)(char **words, int wait) = wine_function("ntdll", "__wine_unix_spawnvp");
    copy(stdin, checked(fopen(streams[0], "wb")));
    int status = run(words, 1);

    // Git for Windows too prints a drive and forward slashes.
    FILE *output = checked(fopen(streams[1], "rb"));
    if (prints_path && ungetc(getc(output), output) == '/') fputs("Z:", stdout);
    copy(output, stdout);
    copy(checked(fopen(streams[2], "rb")), stderr);
    for (int stream = 0; stream < 3; stream++) DeleteFileA(streams[stream]);
    return status;
}
