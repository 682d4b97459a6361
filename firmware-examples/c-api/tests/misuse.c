/* misuse MODEL.cpm: each wrong call gets a status and a message, and harms nothing. */
#include "classpulse.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static char model[1 << 25];

static int said(const char *words) { return strstr(classpulse_last_error(), words) != NULL; }

int main(int argc, char **argv) {
    assert(argc == 2);
    FILE *file = fopen(argv[1], "rb");
    char *misaligned = model + 1;
    size_t length = fread(misaligned, 1, sizeof model - 1, file);
    fclose(file);

    ClasspulseScorer *scorer;
    assert(strcmp(classpulse_last_error(), "") == 0);
    assert(classpulse_open(NULL, 9, &scorer) == CLASSPULSE_STATUS_NULL_POINTER && said("model"));
    assert(classpulse_open(misaligned, length, NULL) == CLASSPULSE_STATUS_NULL_POINTER);
    assert(classpulse_open("", 0, &scorer) == CLASSPULSE_STATUS_BAD_MODEL && !scorer);
    assert(classpulse_open(misaligned, 99, &scorer) == CLASSPULSE_STATUS_BAD_MODEL && said("cut"));
    misaligned[length / 2] ^= 1;
    assert(classpulse_open(misaligned, length, &scorer) && said("checksum"));
    misaligned[length / 2] ^= 1;
    assert(classpulse_open(misaligned, length, &scorer) == CLASSPULSE_STATUS_OK);
    memset(model, 0, sizeof model);

    ClasspulseResult result;
    assert(classpulse_score(NULL, "a", 1, &result) == CLASSPULSE_STATUS_NULL_POINTER);
    assert(classpulse_score(scorer, NULL, 1, &result) == CLASSPULSE_STATUS_NULL_POINTER);
    assert(classpulse_score(scorer, "a", 1, NULL) == CLASSPULSE_STATUS_NULL_POINTER);
    assert(classpulse_score(scorer, "ab\xFF", 3, &result) == CLASSPULSE_STATUS_NOT_UTF8);
    assert(said("byte 2"));

    assert(classpulse_score(scorer, "so\0 happy", 9, &result) == CLASSPULSE_STATUS_OK);
    assert(strcmp(result.emotion, "happy") == 0 && result.emotions[0] > 0);
    float total = 0;
    for (size_t index = 0; index < result.label_count; index++) {
        total += result.probabilities[index];
        if (strcmp(result.labels[index], result.label) == 0)
            assert(result.probabilities[index] == result.probability);
    }
    assert(fabsf(total - 1) < 1e-5f);
    classpulse_close(scorer);
    classpulse_close(NULL);
}
