// An editor's long day: a thousand cycles of create, run and destroy, and a hundred of load and unload, must leave the
// process as they found it. Usage: cycles LIBRARY BLOB. Needs Linux and glibc, and prints only what fails.
// GLIBC_TUNABLES must be glibc.malloc.tcache_count=0, or freed blocks in that cache count as held.
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sinew.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d failed: %s\n", __LINE__, #condition), exit(EXIT_FAILURE)))
#define CALL(name, ...) ((__typeof__(sinew_##name) *)dlsym(library, "sinew_" #name))(__VA_ARGS__)
#define MUST(...) CHECK(CALL(__VA_ARGS__) == SINEW_STATUS_OK)

#define MAX_BONES 256

static void *library;
static uint8_t blob[1 << 18];
static size_t blob_length;

static SinewJob start_job(SinewContext context, int kind) {
    static const float corners[12] = {0, 0, 0, 1, 0, 0, 0, 9, 0, 0, 0, 1}, weights[4] = {1, 1, 1, 1};
    static const uint32_t faces[12] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    static const uint16_t slots[4] = {0, 0, 1, 0};
    const SinewJoint joints[2] = {{sizeof *joints, "a", "hips", -1}, {sizeof *joints, "b", "head", .position = {0, 4}}};
    const SinewMesh plain = {sizeof plain, corners, 0, 4, faces, 4};
    const SinewMesh rigged = {sizeof rigged, corners, 0, 4, faces, 4, NULL, 0, joints, 2, 1, slots, weights};
    const SinewPreviewOptions small = {sizeof small, 128};
    SinewJob job;
    if (kind % 100 == 0) MUST(rig_start, context, &plain, NULL, &job);
    else if (kind % 100 == 1) MUST(bake_start, context, &rigged, NULL, &job);
    else if (kind % 100 == 2) MUST(face_start, context, &plain, NULL, &job);
    else if (kind % 10 == 3) MUST(preview_start, context, &rigged, &small, &job);
    else if (kind % 10 == 4) MUST(skin_start, context, &rigged, NULL, &job);
    else if (kind % 10 == 5) MUST(check_start, context, &rigged, &job);
    else MUST(transfer_start, context, &rigged, &plain, NULL, &job);
    return job;
}

// Odd cycles destroy each thing, and even ones leave that to the context, with a job still running.
static void cycle(int number) {
    static SinewBone bones[MAX_BONES];
    static SinewTransform pose[MAX_BONES];
    SinewContextOptions options;
    SinewContext context;
    SinewCharacter character;
    SinewCharacterInfo info = {sizeof info};
    SinewStep step = {sizeof step, .pose = pose, .seconds = 0.02f};
    MUST(context_options_default, &options, sizeof options);
    options.threads = 2;
    MUST(context_create, &options, &context);
    const SinewJob job = start_job(context, number);
    MUST(character_load, context, blob, blob_length, NULL, &character);
    MUST(character_get_info, character, &info);
    MUST(character_get_bones, character, bones, MAX_BONES, sizeof *bones);
    MUST(instance_create, character, &step.instance);
    for (; step.bone_count < info.bone_count; step.bone_count++) pose[step.bone_count] = bones[step.bone_count].rest;
    MUST(step, &step);
    // A tetrahedron has no face, so that job tries the way out through a failure.
    CHECK(CALL(job_wait, job, SINEW_FOREVER) == (number % 100 == 2 ? SINEW_STATUS_INVALID_INPUT : SINEW_STATUS_OK));
    if (number % 2) {
        MUST(job_destroy, job);
        MUST(instance_destroy, step.instance);
        MUST(character_destroy, character);
    } else {
        start_job(context, 0);
    }
    MUST(context_destroy, context);
}

static long count_entries(const char *path) {
    DIR *folder = opendir(path);
    long count = 0;
    CHECK(folder);
    for (struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

typedef struct {
    long heap, files;
} Held;

static Held held(void) {
    // The kernel may list a thread for a moment after it has been joined.
    for (int look = 0; look < 100000 && count_entries("/proc/self/task") > 1; look++) sched_yield();
    CHECK(count_entries("/proc/self/task") == 1);
    const struct mallinfo2 heap = mallinfo2();
    return (Held){(long)(heap.uordblks + heap.hblkhd), count_entries("/proc/self/fd")};
}

static void expect_no_growth(const char *what, Held before) {
    // What the thread pool's collector holds varies by this much. It does not grow.
    const long slack = 16 << 10;
    const Held after = held();
    if (after.heap - before.heap <= slack && after.files == before.files) return;
    fprintf(stderr, "%s kept %ld bytes and %ld files\n", what, after.heap - before.heap, after.files - before.files);
    exit(EXIT_FAILURE);
}

static void load_run_and_unload(const char *path, int number) {
    CHECK((library = dlopen(path, RTLD_NOW)));
    cycle(number);
    CHECK(dlclose(library) == 0);
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    FILE *file = fopen(arguments[2], "rb");
    CHECK(file && (blob_length = fread(blob, 1, sizeof blob, file)) && !fclose(file));
    // With one arena, no thread adds a heap of its own.
    mallopt(M_ARENA_MAX, 1);

    // Each kind of job runs once first, to make whatever the library keeps until it is unloaded.
    for (int number = 0; number < 10; number++) load_run_and_unload(arguments[1], number);
    Held before = held();
    for (int number = 0; number < 100; number++) load_run_and_unload(arguments[1], number);
    expect_no_growth("a hundred loads", before);

    CHECK((library = dlopen(arguments[1], RTLD_NOW)));
    for (int number = 0; number < 10; number++) cycle(number);
    before = held();
    for (int number = 0; number < 1000; number++) cycle(number);
    expect_no_growth("a thousand contexts", before);
    return EXIT_SUCCESS;
}
