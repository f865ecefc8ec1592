// What a game does, on a stored blob. Both builds of the library pass this.
#include <pthread.h>

#include "poses.h"

#define CROWD 16

static uint8_t blob[1 << 18];
static size_t blob_length;

typedef struct {
    const Space *space;
    SinewContext context;
    SinewCharacter character;
    SinewCharacterInfo info;
    SinewInstance instance;
    Bones plain, disguised;
    const Bones *bones;
} Scene;

static void load(Scene *scene, const SinewCharacterOptions *options) {
    scene->info.size = sizeof scene->info;
    MUST(sinew.character_load(scene->context, blob, blob_length, options, &scene->character));
    MUST(sinew.character_get_info(scene->character, &scene->info));
    MUST(sinew.instance_create(scene->character, &scene->instance));
}

// With a scale, the character is on a skeleton of the engine's own.
static void open_scene(Scene *scene, const Space *space, float scale) {
    scene->space = space, scene->context = open_context(space, 1), scene->bones = &scene->plain;
    load(scene, NULL);
    scene->plain.count = scene->info.bone_count;
    EXPECT(BUFFER_TOO_SMALL, sinew.character_get_bones(scene->character, scene->plain.bones, 3, sizeof(SinewBone)));
    MUST(sinew.character_get_bones(scene->character, scene->plain.bones, MAX_BONES, sizeof(SinewBone)));
    if (scale != 0) {
        disguise(&scene->plain, scale, &scene->disguised);
        SinewCharacterOptions options = {sizeof options, scene->disguised.bones, scene->disguised.count};
        scene->bones = &scene->disguised;
        load(scene, &options);
    }
}

static Pose tangled(const Scene *scene, float angle) {
    return arms_down(scene->space, scene->bones, "left_upper_arm", "right_upper_arm", angle);
}

static SinewStep step_of(const Scene *scene, Pose *pose) {
    SinewStep step = {sizeof step, scene->instance, pose->of, scene->bones->count, 1 / 60.0f};
    return step;
}

// The arms come down into the body while the character starts to run sideways, a long way from the origin.
static Pose play(const Scene *scene, SinewInstance instance, uint32_t flags) {
    Pose pose;
    for (int frame = 0; frame < 20; frame++) {
        SinewStep step = step_of(scene, &pose);
        const float metres[3] = {0.001f * frame * frame, 0, 0};
        float shift[3];
        to_space(scene->space, metres, shift);
        for (int i = 0; i < 3; i++) step.world_position[i] = 1e7 + shift[i];
        pose = tangled(scene, 0.05f * frame);
        step.instance = instance, step.flags = flags | (frame ? 0 : SINEW_STEP_RESET);
        MUST(sinew.step(&step));
    }
    return pose;
}

static void test_spaces_and_skeletons(const Scene *wanted) {
    const struct {
        const Space *space;
        float scale;
    } cases[] = {{&UNITY, 0}, {&UNREAL, 0}, {&GLTF, 0.01f}, {&UNREAL, 100}, {&UNITY, -1}};
    const Pose right = play(wanted, wanted->instance, 0), input = tangled(wanted, 0.95f);
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        static Scene scene;
        open_scene(&scene, cases[at].space, cases[at].scale);
        const Pose found = play(&scene, scene.instance, 0);
        const Space *const spaces[2] = {wanted->space, scene.space};
        const Bones *const bones[2] = {wanted->bones, scene.bones};
        const Pose *const poses[2] = {&right, &found}, *const before[2] = {&input, &found};
        size_t moved = 0;
        for (size_t bone = 0; bone < wanted->bones->count; bone++) {
            CHECK(agree(spaces, bones, poses, wanted->bones->bones[bone].name, 0.003f));
            moved += !agree(spaces, bones, before, wanted->bones->bones[bone].name, 0.01f);
        }
        CHECK(moved > 30 && !agree(spaces, bones, before, "left_hand", 0.03f));
        MUST(sinew.context_destroy(scene.context));
        EXPECT(INVALID_HANDLE, sinew.instance_reset(scene.instance));
        EXPECT(INVALID_HANDLE, sinew.character_destroy(scene.character));
    }
}

static void test_passing_through(const Scene *scene) {
    Pose pose = rest_pose(scene->bones), before = pose;
    SinewStep step = step_of(scene, &pose), good = step;
    SinewControl control = {sizeof control, MAX_BONES};
    step.flags = SINEW_STEP_RESET | SINEW_STEP_NO_TWIST;
    MUST(sinew.step(&step));
    CHECK(step.outcome == SINEW_OUTCOME_CLEAR && !memcmp(&pose, &before, sizeof pose));

    size_t so_far = allocations();
    before = pose = tangled(scene, 1);
#define REFUSES(failure, change) \
    (step = good, change, EXPECT(failure, sinew.step(&step)), CHECK(step.status == SINEW_STATUS_##failure))
    REFUSES(MISSING_BONES, step.bone_count--);
    REFUSES(NOT_FINITE, step.seconds = NAN);
    REFUSES(NOT_FINITE, step.fade = NAN);
    REFUSES(NOT_FINITE, step.world_position[1] = INFINITY);
    REFUSES(NULL_POINTER, step.pose = NULL);
    REFUSES(NULL_POINTER, step.control_count = 1);
    REFUSES(INVALID_ARGUMENT, (step.controls = &control, step.control_count = 1));
    REFUSES(UNSUPPORTED, step.flags = 1u << 20);
    REFUSES(INVALID_HANDLE, step.instance.id = 0);
    REFUSES(INVALID_HANDLE, step.instance.id = scene->character.id);
    REFUSES(NOT_FINITE, before.of[7].scale[1] = pose.of[7].scale[1] = NAN);
    step.size = 0;
    EXPECT(BAD_STRUCT_SIZE, sinew.step(&step));
    SinewStep pair[2] = {good, good};
    Pose other = rest_pose(scene->bones);
    pair[0].pose = other.of, pair[1].size *= 2;
    EXPECT(BAD_STRUCT_SIZE, sinew.step_batch(pair, 2));
    EXPECT(NULL_POINTER, sinew.step_batch(NULL, 1));
    MUST(sinew.step_batch(NULL, 0));
    CHECK(!memcmp(&pose, &before, sizeof pose) && allocations() == so_far);
}

// How far a bone ends from where the animation had it, in metres.
static float moved_with(const Scene *scene, SinewStep step, const char *name) {
    Pose input = tangled(scene, 0.9f), pose = input;
    float before[3], after[3];
    step.pose = pose.of, step.flags = SINEW_STEP_RESET;
    MUST(sinew.step(&step));
    place_bone(scene->bones, &input, name, before), place_bone(scene->bones, &pose, name, after);
    return distance(before, after) / scene->space->units_per_metre;
}

static void test_controls(const Scene *scene) {
    Pose unused;
    SinewStep plain = step_of(scene, &unused), step = plain;
    const float full = moved_with(scene, plain, "left_hand");
    step.margin = 0.02f;
    CHECK(full > 0.03f && moved_with(scene, step, "left_hand") > full + 0.01f);
    step = plain, step.fade = 0.5f;
    CHECK(fabsf(moved_with(scene, step, "left_hand") / full - 0.5f) < 0.05f);

    SinewControl control = {sizeof control, find_bone(scene->bones, "left_shoulder")};
    step = plain, step.controls = &control, step.control_count = 1;
    for (int left_out = 0; left_out < 2; left_out++) {
        control.left_out = left_out, control.fade = !left_out;
        CHECK(moved_with(scene, step, "left_hand") < 0.2f * full && moved_with(scene, step, "right_hand") > 0.03f);
    }
    control.bone = find_bone(scene->bones, "left_hand"), control.left_out = 0, control.pin = SINEW_PIN_PLACE;
    CHECK(moved_with(scene, step, "left_hand") < 0.2f * full);
}

static void test_springs(Scene *scene) {
    SinewSpring springs[MAX_BONES];
    SinewCapsule colliders[32];
    SinewVrmSpring vrm = {sizeof vrm};
    MUST(sinew.character_get_springs(scene->character, springs, MAX_BONES, sizeof *springs));
    MUST(sinew.character_get_colliders(scene->character, colliders, 32, sizeof *colliders));
    SinewSpring back = springs[0];
    MUST(sinew.spring_to_vrm(scene->context, springs, &vrm));
    CHECK(vrm.gravity_dir[1] < -0.999f && vrm.hit_radius > 0.005f && vrm.hit_radius < 0.03f);
    MUST(sinew.spring_from_vrm(scene->context, &vrm, &back));
    CHECK(fabsf(back.stiffness / springs[0].stiffness - 1) < 1e-4f && fabsf(back.drag / springs[0].drag - 1) < 1e-4f);
    CHECK(distance(back.gravity, springs[0].gravity) < 1e-4f * scene->space->units_per_metre && back.sags);

    const Pose swung = play(scene, scene->instance, 0), still = play(scene, scene->instance, SINEW_STEP_NO_SPRINGS);
    SinewCharacterOptions options = {sizeof options, scene->bones->bones, scene->bones->count, springs};
    options.spring_count = scene->info.spring_count;
    options.colliders = colliders, options.collider_count = scene->info.collider_count;
    load(scene, &options);
    Pose found = play(scene, scene->instance, 0);
    for (size_t bone = 0; bone < scene->bones->count; bone++)
        CHECK(distance(found.of[bone].rotation, swung.of[bone].rotation) < 1e-3f);

    SinewCharacter refused;
    springs[1].drag = -1;
    EXPECT(INVALID_ARGUMENT, sinew.character_load(scene->context, blob, blob_length, &options, &refused));
    CHECK(context_says(scene->context, "out of range") && refused.id == 0);
    options.spring_count = 0;
    load(scene, &options);
    found = play(scene, scene->instance, 0);
    CHECK(!memcmp(&found, &still, sizeof found) && memcmp(&swung, &still, sizeof found));
}

static void test_shapes(const Scene *scene) {
    static SinewCapsule capsules[MAX_BONES];
    static SinewLimit limits[MAX_BONES];
    static SinewHull hulls[512];
    const Pose rest = rest_pose(scene->bones);
    const uint32_t shin = find_bone(scene->bones, "left_lower_leg");
    const float metre = scene->space->units_per_metre;
    float *points = malloc(scene->info.hull_point_count * 3 * sizeof *points), knee[3], ankle[3], at[3];
    size_t seen[3] = {0};
    MUST(sinew.character_get_capsules(scene->character, capsules, MAX_BONES, sizeof *capsules));
    MUST(sinew.character_get_limits(scene->character, limits, MAX_BONES, sizeof *limits));
    MUST(sinew.character_get_hulls(scene->character, hulls, 512, sizeof *hulls));
    MUST(sinew.character_get_hull_points(scene->character, points, scene->info.hull_point_count * 3));
    place_bone(scene->bones, &rest, "left_lower_leg", knee), place_bone(scene->bones, &rest, "left_foot", ankle);
    const float length = distance(knee, ankle);

    for (SinewCapsule *own = capsules; own < capsules + scene->info.capsule_count; own++) {
        if (own->bone != shin) continue;
        place_point(scene->bones, &rest, shin, own->start, at);
        CHECK(distance(at, knee) < 0.1f * metre && own->radius > 0.03f * metre && own->radius < 0.1f * metre);
        seen[0]++;
    }
    for (SinewHull *own = hulls; own < hulls + scene->info.hull_count; own++) {
        for (size_t point = 0; own->bone == shin && point < own->point_count; point++, seen[1]++) {
            place_point(scene->bones, &rest, shin, points + 3 * (own->first_point + point), at);
            CHECK(distance(at, knee) + distance(at, ankle) < length + 0.25f * metre);
        }
    }
    for (SinewLimit *own = limits; own < limits + scene->info.limit_count; own++) {
        if (own->bone != shin) continue;
        // A positive turn about Y takes X towards -Z, and a knee folds backwards.
        float back[3] = {0, 0, -1}, ahead = 0;
        rotate(own->axes, back, back);
        place_point(scene->bones, &rest, shin, back, at);
        for (int i = 0; i < 3; i++) ahead += (at[i] - knee[i]) * scene->space->axes[2][i];
        CHECK(own->hinge && own->max[1] > 2 && own->min[1] > -0.3f && ahead < -0.9f * distance(at, knee));
        seen[2]++;
    }
    CHECK(seen[0] && seen[1] > 20 && seen[2] == 1);
    free(points);
}

static void test_bad_loads(const Scene *scene) {
    static Bones bones;
    SinewCharacterOptions options = {sizeof options, bones.bones, scene->bones->count};
    SinewCharacter none;
    SinewBone *elbow = &bones.bones[find_bone(scene->bones, "left_lower_arm")];
#define REFUSED(change, words)                                                                           \
    (bones = *scene->bones, change,                                                                      \
     EXPECT(INVALID_ARGUMENT, sinew.character_load(scene->context, blob, blob_length, &options, &none)), \
     CHECK(context_says(scene->context, words)))
    REFUSED(elbow->name = "other", "left_lower_arm");
    REFUSED(elbow->rest.position[0] *= 2, "bind pose");
    REFUSED(elbow->rest.scale[0] = 0, "zero");
    REFUSED(elbow->parent = find_bone(scene->bones, "left_hand"), "ancestor");
    REFUSED(elbow->parent = MAX_BONES, "ancestor");
    EXPECT(INVALID_INPUT, sinew.character_load(scene->context, blob, blob_length - 1, NULL, &none));
    EXPECT(NULL_POINTER, sinew.character_load(scene->context, NULL, blob_length, NULL, &none));
    EXPECT(LIMIT_EXCEEDED, sinew.character_load(scene->context, blob, (size_t)-1, NULL, &none));
}

typedef struct {
    const Scene *scene;
    SinewInstance instance;
    Pose result;
} Player;

// The first step on a new thread counts too.
static void *play_without_allocating(void *argument) {
    Player *player = argument;
    player->result = play(player->scene, player->instance, 0);
    CHECK(allocations() == 0);
    return NULL;
}

static void *step_until_destroyed(void *argument) {
    for (const Scene *scene = argument;;) {
        Pose pose = tangled(scene, 0.9f);
        SinewStep step = step_of(scene, &pose);
        if (sinew.step(&step) == SINEW_STATUS_INVALID_HANDLE) return NULL;
        CHECK(step.status == SINEW_STATUS_OK || step.status == SINEW_STATUS_BUSY);
    }
}

static void test_crowd(const Scene *scene) {
    static Player players[CROWD];
    pthread_t threads[CROWD];
    SinewStep steps[CROWD];
    SinewInstance next;
    const Pose wanted = play(scene, scene->instance, 0);
    for (int at = 0; at < CROWD; at++) {
        players[at].scene = scene;
        MUST(sinew.instance_create(scene->character, &players[at].instance));
        CHECK(!pthread_create(threads + at, NULL, play_without_allocating, players + at));
    }
    for (int at = 0; at < CROWD; at++) {
        CHECK(!pthread_join(threads[at], NULL) && !memcmp(&players[at].result, &wanted, sizeof wanted));
        players[at].result = tangled(scene, 0.95f);
        steps[at] = step_of(scene, &players[at].result), steps[at].instance = players[at].instance;
    }

    // A new instance in the old one's place does not answer to its handle, and instances outlive their character.
    MUST(sinew.instance_destroy(players[1].instance));
    const size_t so_far = allocations();
    MUST(sinew.instance_create(scene->character, &next));
    CHECK(so_far == 0 || allocations() > so_far);
    EXPECT(INVALID_HANDLE, sinew.instance_destroy(players[1].instance));
    MUST(sinew.character_destroy(scene->character));
    EXPECT(INVALID_HANDLE, sinew.instance_create(scene->character, &next));
    EXPECT(INVALID_HANDLE, sinew.step_batch(steps, CROWD));
    for (int at = 0; at < CROWD; at++) {
        CHECK(steps[at].status == (at == 1 ? SINEW_STATUS_INVALID_HANDLE : SINEW_STATUS_OK));
        CHECK((steps[at].outcome == SINEW_OUTCOME_CLEAR) == (at == 1));
    }

    for (int at = 0; at < 2; at++) CHECK(!pthread_create(threads + at, NULL, step_until_destroyed, (void *)scene));
    play(scene, players[0].instance, 0);
    MUST(sinew.instance_destroy(scene->instance));
    for (int at = 0; at < 2; at++) CHECK(!pthread_join(threads[at], NULL));
}

void test_frames(void) {
    static Scene scene;
    FILE *file = fopen("hero-v1.sinew", "rb");
    CHECK(file && (blob_length = fread(blob, 1, sizeof blob, file)) && !fclose(file));
    open_scene(&scene, &GLTF, 0);
    test_spaces_and_skeletons(&scene);
    MUST(sinew.context_destroy(scene.context));

    open_scene(&scene, &UNREAL, 100);
    test_passing_through(&scene);
    test_controls(&scene);
    test_shapes(&scene);
    test_bad_loads(&scene);
    test_springs(&scene);
    load(&scene, &(SinewCharacterOptions){sizeof(SinewCharacterOptions), scene.bones->bones, scene.bones->count});
    test_crowd(&scene);
    MUST(sinew.context_destroy(scene.context));
}
