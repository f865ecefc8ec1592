// Rigs the figure in Unreal's space, bakes it, and untangles a clip with each solver.
#include "poses.h"

#define FRAMES 4

static Bones plain, disguised;
static SinewJoint joints[MAX_BONES];
static const float TIMES[FRAMES] = {0, 1, 1.04f, 1.08f}, ANGLES[FRAMES] = {0, 1.52f, 1.54f, 1.56f};

static Pose input(const Bones *bones, int frame) {
    return arms_down(&UNREAL, bones, "upperarm_l", "upperarm_r", ANGLES[frame]);
}

// It lasts until the next call.
static SinewClip clip_of(const Bones *bones) {
    static SinewTransform poses[FRAMES * MAX_BONES];
    SinewClip clip = {sizeof clip, "arms", TIMES, FRAMES, poses};
    for (int frame = 0; frame < FRAMES; frame++) {
        const Pose pose = input(bones, frame);
        memcpy(poses + frame * bones->count, pose.of, bones->count * sizeof *poses);
    }
    if (bones != &plain) clip.bones = bones->bones, clip.bone_count = bones->count;
    return clip;
}

// Gives the last frame, and how many frames still cross.
static Pose untangle(SinewContext context, const SinewMesh *mesh, const Bones *bones,
                     const SinewUntangleOptions *options, int *crossed) {
    static SinewTransform poses[FRAMES * MAX_BONES];
    const SinewClip clip = clip_of(bones);
    Pose last = rest_pose(bones);
    char report[2000];
    SinewJob job;
    MUST(sinew.untangle_start(context, mesh, &clip, 1, options, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    EXPECT(BUFFER_TOO_SMALL, sinew.job_get_clip(job, 0, poses, FRAMES * bones->count - 1));
    EXPECT(INVALID_ARGUMENT, sinew.job_get_clip(job, 1, poses, FRAMES * MAX_BONES));
    MUST(sinew.job_get_clip(job, 0, poses, FRAMES * bones->count));
    MUST(sinew.job_get_report(job, report, sizeof report, NULL));
    MUST(sinew.job_destroy(job));
    CHECK(sscanf(strstr(report, "crossed_frames_after"), "crossed_frames_after\": %d", crossed) == 1);
    CHECK(options->solver == SINEW_SOLVER_FIELD || !memcmp(poses, clip.poses, bones->count * sizeof *poses));
    memcpy(last.of, poses + (FRAMES - 1) * bones->count, bones->count * sizeof *poses);
    return last;
}

static int same_hand(const Bones *first, const Pose *a, const Bones *second, const Pose *b, float within) {
    const Space *const spaces[2] = {&UNREAL, &UNREAL};
    const Bones *const bones[2] = {first, second};
    const Pose *const poses[2] = {a, b};
    return agree(spaces, bones, poses, "hand_l", within);
}

static uint8_t *bake(SinewContext context, const SinewMesh *mesh, size_t *length) {
    const SinewClip seed = clip_of(&disguised);
    SinewProgress progress = {sizeof progress};
    SinewBakeOptions options;
    SinewJob job;
    MUST(sinew.bake_options_default(&options, sizeof options));
    options.seed_clips = &seed, options.seed_clip_count = 1;
    EXPECT(INVALID_ARGUMENT, sinew.bake_start(context, mesh, &options, &job));

    // A full training outlasts any delay in cancelling it.
    options.field_effort = 10;
    MUST(sinew.bake_start(context, mesh, &options, &job));
    while (sinew.job_poll(job, &progress) == SINEW_STATUS_PENDING && progress.fraction == 0) sinew.job_wait(job, 1);
    MUST(sinew.job_cancel(job));
    EXPECT(CANCELLED, sinew.job_wait(job, SINEW_FOREVER));

    // Even the least takes many minutes under valgrind, which therefore plays a field that an earlier run has left.
    FILE *trained = fopen("trained.sinew", "rb");
    options.field_effort = trained ? 0 : 0.01f, options.seed_clip_count = !trained;
    MUST(sinew.bake_start(context, mesh, &options, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_blob(job, NULL, 0, length));
    uint8_t *blob = malloc(*length);
    EXPECT(BUFFER_TOO_SMALL, sinew.job_get_blob(job, blob, *length - 1, length));
    MUST(sinew.job_get_blob(job, blob, *length, length));
    EXPECT(NO_RESULT, sinew.job_get_clip(job, 0, NULL, 0));
    if (trained) {
        CHECK(fseek(trained, 0, SEEK_END) == 0 && (blob = realloc(blob, *length = ftell(trained))));
        rewind(trained);
        CHECK(fread(blob, 1, *length, trained) == *length);
    } else {
        CHECK((trained = fopen("trained.sinew", "wb")) && fwrite(blob, 1, *length, trained) == *length);
    }
    fclose(trained);
    return blob;
}

static Pose play(SinewContext context, const SinewUntangleOptions *baked) {
    SinewCharacterOptions options = {sizeof options, disguised.bones, disguised.count};
    SinewCharacterInfo info = {sizeof info};
    SinewCharacter character;
    Pose pose;
    SinewStep step = {sizeof step, {0}, pose.of, disguised.count};
    MUST(sinew.character_load(context, baked->blob, baked->blob_length, &options, &character));
    MUST(sinew.character_get_info(character, &info));
    CHECK(info.has_field && info.longest_side > 170 && info.longest_side < 190);
    MUST(sinew.instance_create(character, &step.instance));
    for (int frame = 0; frame < FRAMES; frame++) {
        pose = input(&disguised, frame);
        step.seconds = frame ? TIMES[frame] - TIMES[frame - 1] : 0, step.flags = SINEW_STEP_NO_TWIST;
        MUST(sinew.step(&step));
    }
    return pose;
}

static void test_refusals(SinewContext context, SinewMesh mesh) {
    SinewClip clip = clip_of(&plain);
    SinewControl control = {sizeof control, MAX_BONES};
    SinewUntangleOptions options = {sizeof options};
    SinewJob job;
    options.controls = &control, options.control_count = 1;
    EXPECT(INVALID_ARGUMENT, sinew.untangle_start(context, &mesh, &clip, 1, &options, &job));
    EXPECT(NULL_POINTER, sinew.untangle_start(context, &mesh, NULL, 1, NULL, &job));
    ((SinewTransform *)clip.poses)[3].rotation[0] = NAN;
    MUST(sinew.untangle_start(context, &mesh, &clip, 1, NULL, &job));
    EXPECT(INVALID_INPUT, sinew.job_wait(job, SINEW_FOREVER));
    clip.frame_count = (size_t)-1;
    EXPECT(LIMIT_EXCEEDED, sinew.untangle_start(context, &mesh, &clip, 1, NULL, &job));
    mesh.joint_count = 0;
    EXPECT(INVALID_ARGUMENT, sinew.bake_start(context, &mesh, NULL, &job));
}

void test_collision(void) {
    SinewContext context = open_context(&UNREAL, 2);
    SinewMesh mesh = make_figure(&UNREAL, 0.04f);
    SinewUntangleOptions options;
    int crossed;
    add_rig(context, &mesh, SINEW_METHOD_LEARNED, joints, &plain);
    disguise(&plain, -0.01f, &disguised);
    const Pose before = input(&plain, FRAMES - 1);
    MUST(sinew.untangle_options_default(&options, sizeof options));
    options.blob = bake(context, &mesh, &options.blob_length);

    for (options.solver = SINEW_SOLVER_EXACT; options.solver <= SINEW_SOLVER_FIELD; options.solver++) {
        const Pose own = untangle(context, &mesh, &disguised, &options, &crossed);
        CHECK(!same_hand(&plain, &before, &disguised, &own, 0.02f));
        if (options.solver == SINEW_SOLVER_FIELD) continue;
        const Pose wanted = untangle(context, &mesh, &plain, &options, &crossed);
        CHECK(crossed == 0 && same_hand(&plain, &wanted, &disguised, &own, 0.01f));
        if (options.solver == SINEW_SOLVER_EXACT) continue;
        const Pose played = play(context, &options);
        CHECK(same_hand(&plain, &wanted, &disguised, &played, 0.003f));
    }

    SinewControl faded = {sizeof faded, 0, SINEW_PIN_FREE, 1};
    options.solver = SINEW_SOLVER_REALTIME, options.controls = &faded, options.control_count = 1;
    const Pose untouched = untangle(context, &mesh, &plain, &options, &crossed);
    CHECK(crossed == FRAMES - 1 && !memcmp(&untouched, &before, sizeof before));
    test_refusals(context, mesh);

    MUST(sinew.context_destroy(context));
    free((void *)options.blob), free((void *)mesh.weight_joints), free((void *)mesh.weights);
    free_figure(&mesh);
}
