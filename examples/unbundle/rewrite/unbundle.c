/* unbundle BUNDLE FOLDER: writes the files of a bundle. Each starts with "== NAME [exec] [crlf]". */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int line_number;
static const char *ending;

static void refuse(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("unbundle: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    exit(2);
}

static int is_good_name(const char *name) {
    if (!*name || *name == '.' || *name == '-') return 0;
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr("_.-", *name)) return 0;
    return 1;
}

static FILE *start_file(char *header) {
    const char *name = strtok(header, " ");
    if (!name) name = "";
    if (!is_good_name(name)) refuse("line %d: bad name '%s'", line_number, name);
    int executable = 0;
    ending = "\n";
    for (const char *flag; (flag = strtok(NULL, " "));) {
        if (strcmp(flag, "exec") == 0) executable = 1;
        else if (strcmp(flag, "crlf") == 0) ending = "\r\n";
        else fprintf(stderr, "unbundle: line %d: unknown flag '%s'\n", line_number, flag);
    }
    FILE *out = fopen(name, "w");
    if (!out) refuse("cannot write %s", name);
    if (executable) chmod(name, 0755);
    return out;
}

int main(int argc, char **argv) {
    if (argc != 3) refuse("usage: unbundle BUNDLE FOLDER");
    FILE *in = fopen(argv[1], "r"), *out = NULL;
    if (!in) refuse("cannot read %s", argv[1]);
    if (chdir(argv[2]) != 0) refuse("cannot write in %s", argv[2]);

    char *line = NULL;
    size_t room = 0;
    int count = 0;
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;) {
        line_number++;
        if (line[length - 1] == '\n') line[--length] = '\0';
        if (strncmp(line, "== ", 3) == 0) {
            if (out) fclose(out);
            out = start_file(line + 3);
            count++;
        } else if (out) {
            fwrite(line, 1, (size_t)length, out);
            fputs(ending, out);
        } else {
            fprintf(stderr, "unbundle: line %d: text before the first file\n", line_number);
        }
    }
    printf("files written: %d\n", count);
    return 0;
}
