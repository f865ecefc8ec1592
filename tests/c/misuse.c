// Each mistake gets its status and a message, and leaves the context usable.
#include "harness.h"

static const float CORNERS[12] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
static const uint32_t FACES[12] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const SinewMesh SOUND = {sizeof SOUND, CORNERS, 0, 4, FACES, 4};

// Makes one change to a sound `mesh` or to default `options`, and expects the rig job not to start.
#define REFUSED(status, words, ...)                                      \
    do {                                                                 \
        SinewMesh mesh = SOUND;                                          \
        SinewRigOptions options;                                         \
        SinewJob job = {1};                                              \
        MUST(sinew.rig_options_default(&options, sizeof options));       \
        __VA_ARGS__;                                                     \
        EXPECT(status, sinew.rig_start(context, &mesh, &options, &job)); \
        CHECK(job.id == 0 && context_says(context, words));              \
    } while (0)

static void test_nulls(SinewContext context, SinewJob finished) {
    SinewJob job;
    EXPECT(NULL_POINTER, sinew.context_create(NULL, NULL));
    EXPECT(NULL_POINTER, sinew.get_library_info(NULL));
    EXPECT(NULL_POINTER, sinew.status_name(0, NULL));
    EXPECT(NULL_POINTER, sinew.rig_options_default(NULL, sizeof(SinewRigOptions)));
    EXPECT(NULL_POINTER, sinew.context_get_message(context, NULL, 10, NULL));
    EXPECT(NULL_POINTER, sinew.rig_start(context, NULL, NULL, &job));
    EXPECT(NULL_POINTER, sinew.rig_start(context, &SOUND, NULL, NULL));
    EXPECT(NULL_POINTER, sinew.transfer_start(context, &SOUND, NULL, NULL, &job));
    EXPECT(NULL_POINTER, sinew.rig_file_start(context, NULL, NULL, &job));
    EXPECT(NULL_POINTER, sinew.job_get_summary(finished, NULL));
    EXPECT(NULL_POINTER, sinew.job_get_joints(finished, NULL, 100, sizeof(SinewJoint)));
    EXPECT(NULL_POINTER, sinew.job_get_weights(finished, NULL, NULL, 100));
    REFUSED(NULL_POINTER, "positions", mesh.positions = NULL);
    REFUSED(NULL_POINTER, "indices", mesh.indices = NULL);
    REFUSED(NULL_POINTER, "SinewJoint", mesh.joint_count = 2);
    REFUSED(NULL_POINTER, "weight_joints", mesh.influences = 4);
}

static void test_bad_arrays(SinewContext context) {
    float positions[12], weights[4] = {1, 1, NAN, 1};
    uint32_t indices[12];
    uint16_t slots[4] = {0, 0, 0, 0};
    SinewJoint joint = {sizeof joint, "Hips", NULL, -1};
    SinewPart part = {sizeof part, "Hat", NULL, 2, SIZE_MAX};
    SinewJob job;
    memcpy(positions, CORNERS, sizeof positions), memcpy(indices, FACES, sizeof indices);
    REFUSED(INVALID_INPUT, "vertex 2", positions[7] = NAN, mesh.positions = positions);
    REFUSED(INVALID_INPUT, "vertex 2", positions[7] = INFINITY, mesh.positions = positions);
    REFUSED(INVALID_INPUT, "vertex 4", indices[5] = 4, mesh.indices = indices);
    REFUSED(INVALID_INPUT, "no triangles", mesh.triangle_count = 0);
    REFUSED(LIMIT_EXCEEDED, "vertex_count", mesh.vertex_count = SIZE_MAX);
    REFUSED(LIMIT_EXCEEDED, "joints", mesh.joints = &joint, mesh.joint_count = 5000);
    REFUSED(INVALID_ARGUMENT, "position_stride", mesh.position_stride = 3);
    REFUSED(INVALID_ARGUMENT, "Hat", mesh.parts = &part, mesh.part_count = 1);
#define WITH_RIG \
    mesh.joints = &joint, mesh.joint_count = 1, mesh.influences = 1, mesh.weight_joints = slots, mesh.weights = weights
    REFUSED(INVALID_INPUT, "vertex 2", WITH_RIG);
    REFUSED(INVALID_INPUT, "vertex 1", WITH_RIG, slots[1] = 1);
    REFUSED(INVALID_INPUT, "parent", WITH_RIG, joint.parent = 0);
    REFUSED(INVALID_INPUT, "not finite", WITH_RIG, joint.parent = -1, joint.rotation[0] = NAN);
    REFUSED(INVALID_ARGUMENT, "not a role", WITH_RIG, joint.role = "elbow");
    EXPECT(INVALID_ARGUMENT, sinew.skin_start(context, &SOUND, NULL, &job));

    // A flat mesh is well formed, so the failure is the job's.
    SinewMesh flat = SOUND;
    flat.triangle_count = 1;
    MUST(sinew.rig_start(context, &flat, NULL, &job));
    EXPECT(INVALID_INPUT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(context_says(context, "flat"));
}

static void test_bad_options(SinewContext context) {
    REFUSED(INVALID_ARGUMENT, "influences", options.influences = 9);
    REFUSED(INVALID_ARGUMENT, "names", options.names = 99);
    REFUSED(INVALID_ARGUMENT, "different axes", options.up = SINEW_AXIS_POSITIVE_X,
            options.forward = SINEW_AXIS_NEGATIVE_X);
    REFUSED(INVALID_ARGUMENT, "edits", options.edits = "{");
    REFUSED(INVALID_ARGUMENT, "UTF-8", options.edits = "\xff");

    SinewContextOptions options;
    SinewContext other = {1};
    MUST(sinew.context_options_default(&options, sizeof options));
    options.metres_per_unit = NAN;
    EXPECT(INVALID_ARGUMENT, sinew.context_create(&options, &other));
    options.metres_per_unit = 1, options.forward = SINEW_AXIS_NEGATIVE_Y;
    EXPECT(INVALID_ARGUMENT, sinew.context_create(&options, &other));
    CHECK(other.id == 0);
}

static void test_struct_sizes(SinewContext context, SinewJob finished) {
    SinewJob job;
    REFUSED(BAD_STRUCT_SIZE, "SinewMesh", mesh.size = 0);
    REFUSED(BAD_STRUCT_SIZE, "SinewRigOptions", options.size = offsetof(SinewRigOptions, networks) - 1);
    REFUSED(BAD_STRUCT_SIZE, "SinewRigOptions", options.size = SIZE_MAX);

    const SinewJoint uneven[2] = {{sizeof *uneven, "a", NULL, -1}, {2 * sizeof *uneven, "b"}};
    REFUSED(BAD_STRUCT_SIZE, "elements 0 and 1", mesh.joints = uneven, mesh.joint_count = 2);

    // Nothing past the size of a short struct is touched.
    size_t *stub = malloc(sizeof *stub);
    *stub = sizeof *stub;
    EXPECT(BAD_STRUCT_SIZE, sinew.rig_options_default((void *)stub, sizeof *stub));
    EXPECT(BAD_STRUCT_SIZE, sinew.rig_start(context, (void *)stub, NULL, &job));
    EXPECT(BAD_STRUCT_SIZE, sinew.job_poll(finished, (void *)stub));
    EXPECT(BAD_STRUCT_SIZE, sinew.job_get_summary(finished, (void *)stub));
    free(stub);

    // A caller from a later release is served until it uses a field that this one lacks.
    struct {
        SinewPreviewOptions known;
        size_t later;
    } grown = {{0}, 7};
    MUST(sinew.preview_options_default((void *)&grown, sizeof grown));
    CHECK(grown.known.size == sizeof grown && grown.later == 0);
    grown.known.tile_size = 128;
    MUST(sinew.preview_start(context, &SOUND, (void *)&grown, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    grown.later = 1;
    EXPECT(UNSUPPORTED, sinew.preview_start(context, &SOUND, (void *)&grown, &job));
}

static void test_stale_handles(SinewContext context, SinewJob stale) {
    SinewJob fresh, null_job = {0}, wrong_kind = {context.id}, invented = {UINT64_MAX};
    SinewContext next, null_context = {0};
    MUST(sinew.job_destroy(stale));
    MUST(sinew.check_start(context, &SOUND, &fresh));
    const SinewJob bad[] = {stale, null_job, wrong_kind, invented};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        size_t length;
        EXPECT(INVALID_HANDLE, sinew.job_poll(bad[i], NULL));
        EXPECT(INVALID_HANDLE, sinew.job_wait(bad[i], SINEW_FOREVER));
        EXPECT(INVALID_HANDLE, sinew.job_cancel(bad[i]));
        EXPECT(INVALID_HANDLE, sinew.job_get_report(bad[i], NULL, 0, &length));
        EXPECT(INVALID_HANDLE, sinew.job_destroy(bad[i]));
    }
    MUST(sinew.job_wait(fresh, SINEW_FOREVER));
    MUST(sinew.context_destroy(context));
    MUST(sinew.context_create(NULL, &next));
    EXPECT(INVALID_HANDLE, sinew.job_destroy(fresh));
    EXPECT(INVALID_HANDLE, sinew.context_destroy(context));
    EXPECT(INVALID_HANDLE, sinew.context_destroy(null_context));
    EXPECT(INVALID_HANDLE, sinew.check_start(context, &SOUND, &fresh));
    MUST(sinew.context_destroy(next));
}

void test_misuse(void) {
    SinewContext context = open_context(&UNITY, 2);
    SinewJob finished;
    MUST(sinew.check_start(context, &SOUND, &finished));
    MUST(sinew.job_wait(finished, SINEW_FOREVER));
    test_nulls(context, finished);
    test_bad_arrays(context);
    test_bad_options(context);
    test_struct_sizes(context, finished);
    test_stale_handles(context, finished);
}
