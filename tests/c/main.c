// Loads the shared library as an editor does, uses it and misuses it, and unloads it.
// Usage: c-api LIBRARY [--small] [--geometric] [GROUP], or c-api --list for the groups. It reads hero-v1.sinew and
// stride.bvh from the current folder, writes files there, and prints only what fails.
#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>

#include "harness.h"

struct Library sinew;

const Space GLTF = {
    SINEW_AXIS_POSITIVE_Y, SINEW_AXIS_POSITIVE_Z, SINEW_HANDEDNESS_RIGHT, 1, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
const Space UNITY = {
    SINEW_AXIS_POSITIVE_Y, SINEW_AXIS_POSITIVE_Z, SINEW_HANDEDNESS_LEFT, 1, {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
const Space UNREAL = {
    SINEW_AXIS_POSITIVE_Z, SINEW_AXIS_POSITIVE_Y, SINEW_HANDEDNESS_LEFT, 100, {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}};

void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(EXIT_FAILURE);
}

void expect_status(SinewStatus wanted, SinewStatus found, const char *file, int line) {
    const char *wanted_name, *found_name;
    char text[100];
    if (wanted == found) return;
    sinew.status_name(wanted, &wanted_name);
    sinew.status_name(found, &found_name);
    snprintf(text, sizeof text, "got \"%s\", not \"%s\"", found_name, wanted_name);
    fail(file, line, text);
}

SinewContext open_context(const Space *space, uint32_t threads) {
    SinewContextOptions options;
    SinewContext context;
    MUST(sinew.context_options_default(&options, sizeof options));
    options.up = space->up;
    options.forward = space->forward;
    options.handedness = space->handedness;
    options.metres_per_unit = 1.0 / space->units_per_metre;
    options.threads = threads;
    MUST(sinew.context_create(&options, &context));
    return context;
}

void to_space(const Space *space, const float metres[3], float out[3]) {
    for (int i = 0; i < 3; i++) {
        float sum = 0;
        for (int axis = 0; axis < 3; axis++) sum += metres[axis] * space->axes[axis][i];
        out[i] = sum * space->units_per_metre;
    }
}

void from_space(const Space *space, const float point[3], float metres[3]) {
    for (int axis = 0; axis < 3; axis++) {
        float sum = 0;
        for (int i = 0; i < 3; i++) sum += point[i] * space->axes[axis][i];
        metres[axis] = sum / space->units_per_metre;
    }
}

float distance(const float a[3], const float b[3]) { return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]); }

void rotate(const float q[4], const float v[3], float out[3]) {
    float t[3];
    for (int i = 0; i < 3; i++) t[i] = 2 * (q[(i + 1) % 3] * v[(i + 2) % 3] - q[(i + 2) % 3] * v[(i + 1) % 3]);
    for (int i = 0; i < 3; i++)
        out[i] = v[i] + q[3] * t[i] + q[(i + 1) % 3] * t[(i + 2) % 3] - q[(i + 2) % 3] * t[(i + 1) % 3];
}

int context_says(SinewContext context, const char *words) {
    char message[400];
    MUST(sinew.context_get_message(context, message, sizeof message, NULL));
    return strstr(message, words) != NULL && strchr(message, '\n') == NULL;
}

// Zero where there is no /proc.
static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    if (!tasks) return 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void test_small_library(void) {
    SinewContext context = open_context(&UNREAL, 2);
    SinewMesh mesh = make_figure(&UNREAL, 0.05f);
    SinewFiles files = {sizeof files, "in.glb"};
    SinewVideo video = {sizeof video, "frames"};
    SinewClip clip = {sizeof clip};
    SinewJob job;
    CHECK(count_threads() <= 1);
    EXPECT(UNSUPPORTED, sinew.rig_start(context, &mesh, NULL, &job));
    CHECK(job.id == 0 && context_says(context, "bake"));
    EXPECT(UNSUPPORTED, sinew.check_file_start(context, &files, &job));
    EXPECT(UNSUPPORTED, sinew.face_start(context, &mesh, NULL, &job));
    EXPECT(UNSUPPORTED, sinew.retarget_start(context, &mesh, NULL, 0, NULL, &job));
    EXPECT(UNSUPPORTED, sinew.gaits_start(context, &mesh, NULL, &job));
    EXPECT(UNSUPPORTED, sinew.follow_start(context, &mesh, &video, NULL, &job));
    EXPECT(UNSUPPORTED, sinew.face_open_start(context, &mesh, NULL, NULL, &job));
    EXPECT(UNSUPPORTED, sinew.lods_start(context, &mesh, NULL, NULL, &job));
    EXPECT(INVALID_HANDLE, sinew.job_get_new_clip(job, 0, &clip));
    EXPECT(INVALID_HANDLE, sinew.job_poll(job, NULL));
    MUST(sinew.context_destroy(context));
    free_figure(&mesh);
}

// Under valgrind the learned method takes most of a minute a rig. --geometric starts such jobs with the other method.
static struct Library real;

#define GEOMETRIC_START(name, Input, Options, defaults)                                                          \
    static SinewStatus geometric_##name(SinewContext context, const Input *in, const Options *options,           \
                                        SinewJob *job) {                                                         \
        Options own;                                                                                             \
        MUST(real.defaults(&own, sizeof own));                                                                   \
        if (options && options->size != sizeof own) return real.name(context, in, options, job);                 \
        if (options) own = *options;                                                                             \
        if (own.method == SINEW_METHOD_AUTO || own.method == SINEW_METHOD_LEARNED)                               \
            own.method = SINEW_METHOD_GEOMETRIC;                                                                 \
        return real.name(context, in, &own, job);                                                                \
    }
GEOMETRIC_START(rig_start, SinewMesh, SinewRigOptions, rig_options_default)
GEOMETRIC_START(rig_file_start, SinewFiles, SinewRigOptions, rig_options_default)
GEOMETRIC_START(skin_start, SinewMesh, SinewSkinOptions, skin_options_default)

static void use_geometric(void) {
    real = sinew;
    sinew.rig_start = geometric_rig_start, sinew.rig_file_start = geometric_rig_file_start;
    sinew.skin_start = geometric_skin_start;
}

// The slowest come first, for those who run them side by side.
static const struct {
    const char *name;
    void (*run)(void);
    int needs_jobs;
} GROUPS[] = {
    {"collision", test_collision, 1},
    {"motion", test_motion, 1},
    {"networks", test_networks, 1},
    {"face", test_face, 1},
    {"remesh", test_remesh, 1},
    {"results", test_results, 1},
    {"files", test_files, 1},
    {"folder", test_folder, 1},
    {"control", test_job_control, 1},
    {"misuse", test_misuse, 1},
    {"frames", test_frames, 0},
    {"tables", test_face_tables, 0},
};
#define GROUP_COUNT (sizeof GROUPS / sizeof *GROUPS)

int main(int count, char **arguments) {
    SinewLibraryInfo info = {sizeof info};
    const char *only = NULL;
    int is_small = 0, ran = 0;
    CHECK(count >= 2);
    if (!strcmp(arguments[1], "--list")) {
        for (size_t group = 0; group < GROUP_COUNT; group++) puts(GROUPS[group].name);
        return EXIT_SUCCESS;
    }
    void *library = dlopen(arguments[1], RTLD_NOW);
    if (!library) fail(__FILE__, __LINE__, dlerror());
#define LOAD(name) CHECK((*(void **)&sinew.name = dlsym(library, "sinew_" #name)));
    EACH_FUNCTION(LOAD)
    for (int at = 2; at < count; at++) {
        if (!strcmp(arguments[at], "--small"))
            is_small = 1;
        else if (!strcmp(arguments[at], "--geometric"))
            use_geometric();
        else
            only = arguments[at];
    }

    MUST(sinew.get_library_info(&info));
    CHECK(info.api_version == SINEW_API_VERSION && strchr(info.version, '.'));
    CHECK((info.features & ~SINEW_FEATURE_CUDA) == (is_small ? 0 : SINEW_FEATURE_BAKE));
    if (is_small) test_small_library();
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        if ((is_small && GROUPS[group].needs_jobs) || (only && strcmp(only, GROUPS[group].name))) continue;
        GROUPS[group].run();
        ran++;
    }
    CHECK(ran > 0);

    // The kernel may list a thread for a moment after it has been joined.
    for (int look = 0; look < 100000 && count_threads() > 1; look++) sched_yield();
    CHECK(count_threads() <= 1);
    CHECK(dlclose(library) == 0);
    return EXIT_SUCCESS;
}
