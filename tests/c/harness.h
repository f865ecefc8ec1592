// What the C tests share: the loaded library, checks, and a figure to rig.
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sinew.h"

// Every function in the header. Each has to be exported by every build.
// clang-format off
#define EACH_RUN_TIME_FUNCTION(F)                                                                                   \
    F(bake_options_default) F(untangle_options_default) F(bake_start) F(untangle_start) F(job_get_blob)             \
    F(job_get_clip) F(spring_from_vrm) F(spring_to_vrm) F(character_load) F(character_destroy)                      \
    F(character_get_info) F(character_get_bones) F(character_get_springs) F(character_get_colliders)                \
    F(character_get_capsules) F(character_get_limits) F(character_get_hulls) F(character_get_hull_points)           \
    F(instance_create) F(instance_destroy) F(instance_reset) F(step) F(step_batch)
#define EACH_FACE_FUNCTION(F)                                                                                       \
    F(face_options_default) F(face_start) F(face_file_start) F(face_check_start) F(face_preview_start)              \
    F(job_get_face_summary) F(job_get_shapes) F(job_get_shape_offsets) F(job_get_landmarks) F(job_get_face_parts)   \
    F(job_get_vertex_parts) F(face_get_name) F(face_find_shape) F(face_mix) F(capture_start) F(job_get_capture)
#define EACH_MOTION_FUNCTION(F)                                                                                     \
    F(retarget_start) F(gaits_start) F(follow_options_default) F(follow_start) F(job_get_new_clip)
#define EACH_REMESH_FUNCTION(F)                                                                                     \
    F(lods_start) F(lods_file_start) F(face_open_start) F(face_open_file_start) F(face_find_sealed_start)           \
    F(job_get_copy)
#define EACH_FUNCTION(F)                                                                                            \
    EACH_RUN_TIME_FUNCTION(F)                                                                                       \
    EACH_FACE_FUNCTION(F)                                                                                           \
    EACH_MOTION_FUNCTION(F)                                                                                         \
    EACH_REMESH_FUNCTION(F)                                                                                         \
    F(status_name) F(get_library_info) F(context_options_default) F(context_create) F(context_destroy)              \
    F(context_get_message) F(rig_options_default) F(skin_options_default) F(preview_options_default) F(rig_start)   \
    F(skin_start) F(transfer_start) F(check_start) F(preview_start) F(rig_file_start) F(skin_file_start)            \
    F(check_file_start) F(preview_file_start) F(job_poll) F(job_wait) F(job_cancel) F(job_destroy)                  \
    F(job_get_message) F(job_get_summary) F(job_get_joints) F(job_get_weights) F(job_get_report)                    \
    F(job_get_warnings) F(job_get_pixels) F(job_get_png) F(job_get_fallback) F(export_options_default)            \
    F(export_file_start) F(rig_folder_start)
// clang-format on

#define DECLARE(name) __typeof__(sinew_##name) *name;
extern struct Library {
    EACH_FUNCTION(DECLARE)
} sinew;

void fail(const char *file, int line, const char *what);
void expect_status(SinewStatus wanted, SinewStatus found, const char *file, int line);

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define EXPECT(status, call) expect_status(SINEW_STATUS_##status, call, __FILE__, __LINE__)
#define MUST(call) EXPECT(OK, call)

// A space, and where glTF's X (the character's left), Y (up) and Z (forward) point in it.
typedef struct {
    uint32_t up, forward, handedness;
    float units_per_metre;
    float axes[3][3];
} Space;

extern const Space GLTF, UNITY, UNREAL;

SinewContext open_context(const Space *space, uint32_t threads);
void to_space(const Space *space, const float metres[3], float out[3]);
void from_space(const Space *space, const float point[3], float metres[3]);
float distance(const float a[3], const float b[3]);
void rotate(const float q[4], const float v[3], float out[3]);
int context_says(SinewContext context, const char *words);

// Landmarks of the figure's left side, in glTF's space.
extern const float HIPS[3], HEAD[3], ELBOW[3], WRIST[3], FINGERTIP[3], KNEE[3], ANKLE[3];

// A person of 1.8 m in a T-pose. `cell` is about the length of an edge, in metres.
SinewMesh make_figure(const Space *space, float cell);
void free_figure(SinewMesh *mesh);

void test_frames(void);
void test_collision(void);
void test_motion(void);
void test_face(void);
void test_face_tables(void);
void test_remesh(void);
void test_results(void);
void test_files(void);
void test_folder(void);
void test_job_control(void);
void test_misuse(void);
void test_networks(void);

#endif
