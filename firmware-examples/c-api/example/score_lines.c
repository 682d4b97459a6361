/* score_lines MODEL.cpm < MESSAGES: prints each line's label, probability, signals and emotion. */
#define _POSIX_C_SOURCE 200809L

#include "classpulse.h"

#include <stdio.h>
#include <stdlib.h>

static ClasspulseScorer *open_model(const char *path) {
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = length >= 0 ? malloc((size_t)length + 1) : NULL;
    ClasspulseScorer *scorer = NULL;
    if (!bytes || fseek(file, 0, SEEK_SET) != 0)
        perror(path);
    else if (classpulse_open(bytes, fread(bytes, 1, (size_t)length, file), &scorer) !=
             CLASSPULSE_STATUS_OK)
        fprintf(stderr, "%s: %s\n", path, classpulse_last_error());
    free(bytes);
    if (file) fclose(file);
    return scorer;
}

static void print(const ClasspulseResult *result) {
    printf("%s\t%.9g\t", result->label, (double)result->probability);
    for (size_t index = 0; index < result->signal_count; index++)
        printf("%s%s", index > 0 ? "," : "", result->signals[index]);
    printf("\t%s\n", result->emotion);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: score_lines MODEL.cpm < MESSAGES\n", stderr);
        return 2;
    }
    ClasspulseScorer *scorer = open_model(argv[1]);
    if (!scorer) return EXIT_FAILURE;

    int exit_status = EXIT_SUCCESS;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) {
        if (line[length - 1] == '\n') length--;
        ClasspulseResult result;
        if (classpulse_score(scorer, line, (size_t)length, &result) == CLASSPULSE_STATUS_OK) {
            print(&result);
        } else {
            printf("refused: %s\n", classpulse_last_error());
            exit_status = EXIT_FAILURE;
        }
    }
    free(line);
    classpulse_close(scorer);
    return exit_status;
}
