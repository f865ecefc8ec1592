// Sinew gives a static character mesh a named skeleton and skin weights. MIT OR Apache-2.0.
//
//     SinewContext context;
//     sinew_context_create(NULL, &context);
//
//     SinewMesh mesh = {sizeof mesh};
//     mesh.positions = positions;
//     mesh.vertex_count = vertex_count;
//     mesh.indices = indices;
//     mesh.triangle_count = triangle_count;
//
//     SinewJob job;
//     if (sinew_rig_start(context, &mesh, NULL, &job) == SINEW_STATUS_OK &&
//         sinew_job_wait(job, SINEW_FOREVER) == SINEW_STATUS_OK) {
//         SinewSummary summary = {sizeof summary};
//         sinew_job_get_summary(job, &summary);
//         // Allocate, then call sinew_job_get_joints and sinew_job_get_weights.
//     }
//     sinew_context_destroy(context);
//
// Statuses.  Every function returns one. After a failure, sinew_context_get_message says why in one line.
//            The library never prints, exits or calls back, and no panic leaves it.
// Handles.   They are values. All zeros is null, and one that was destroyed is never valid again.
// Structs.   Each starts with its own size, so that later releases can add fields. Fill options with their
//            `_default` function, and start any other struct as `{sizeof it}`. Fields that hold an enum or a flag are
//            uint32_t. In an array of structs, the first one's size is the stride.
// Memory.    Input is copied before a call returns, and results are copied to your buffers.
// Text.      It is UTF-8 and ends with a zero, paths included. A function that returns text sets `*length` to its
//            bytes without the zero. Pass no buffer to ask for that alone. A short buffer gets the start of the text.
// Space.     You state your axes, handedness and units once, in SinewContextOptions. Arrays, edits and reports are
//            then in that space and in your vertex order. Jobs on files work in the file's own space.
// Threads.   Any function may be called from any thread. A context runs its jobs one at a time, in order, on threads
//            of its own, which have all ended when sinew_context_destroy returns. The library may then be unloaded.
// Frames.    sinew_step and sinew_step_batch neither allocate nor lock, and record no message.
// Results.   The same input gives the same bytes on any number of threads, for one build on one kind of processor.
//
// This file is generated from rust/ffi. To renew it: SINEW_UPDATE_HEADER=1 cargo test -p sinew-ffi --test header

#ifndef SINEW_H
#define SINEW_H

#include <stddef.h>
#include <stdint.h>

// Counts additions to this header. Nothing in it is ever changed or removed.
#define SINEW_API_VERSION 8

// In `SinewLibraryInfo.features`: the library runs jobs. The small build for players only loads and steps
// characters, and returns `SINEW_STATUS_UNSUPPORTED` from every function that starts a job.
#define SINEW_FEATURE_BAKE 1

// In `SinewLibraryInfo.features`: networks can run on CUDA, if the machine has a card and a driver.
#define SINEW_FEATURE_CUDA 2

// For `sinew_job_wait`: no time limit.
#define SINEW_FOREVER 4294967295

// A take's turns in each frame: the yaw, pitch and roll of the head, of the left eye and of the right eye.
#define SINEW_TURN_COUNT 9

// ARKit's shapes.
#define SINEW_SHAPE_COUNT 52

// MediaPipe's scores.
#define SINEW_MEDIAPIPE_COUNT 52

// The Oculus visemes.
#define SINEW_VISEME_COUNT 15

// VRM's preset expressions.
#define SINEW_VRM_PRESET_COUNT 18

// In `SinewStep.flags`: do not keep the limbs out of each other.
#define SINEW_STEP_NO_CORRECTION 1

// In `SinewStep.flags`: leave twist and helper bones as the animation has them.
#define SINEW_STEP_NO_TWIST 2

// In `SinewStep.flags`: do not swing the springs.
#define SINEW_STEP_NO_SPRINGS 4

// In `SinewStep.flags`: the character was put here, and takes its springs along as they are. Large jumps are taken so
// without it.
#define SINEW_STEP_TELEPORTED 8

// In `SinewStep.flags`: forget the last frame first, as `sinew_instance_reset` does.
#define SINEW_STEP_RESET 16

// How a call or a job ended. Later releases may add failures.
enum SinewStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    SINEW_STATUS_OK = 0,
    // The job has not finished. This is not a failure.
    SINEW_STATUS_PENDING = 1,
    // The job was cancelled.
    SINEW_STATUS_CANCELLED = 2,
    // A pointer that is needed is null.
    SINEW_STATUS_NULL_POINTER = 3,
    // A handle is null, was destroyed, or is of another kind. No message is recorded.
    SINEW_STATUS_INVALID_HANDLE = 4,
    // A struct's `size` is less than in the first release, or is not plausible.
    SINEW_STATUS_BAD_STRUCT_SIZE = 5,
    // An option, an edit or an array is malformed.
    SINEW_STATUS_INVALID_ARGUMENT = 6,
    // The mesh or its file cannot be used: it is empty, flat, not finite or damaged, or has an index out of range.
    SINEW_STATUS_INVALID_INPUT = 7,
    // The input has a rig, and `SinewRigOptions.existing_rig` does not say what to do with it.
    SINEW_STATUS_ALREADY_RIGGED = 8,
    // This build or release cannot do what was asked.
    SINEW_STATUS_UNSUPPORTED = 9,
    // The input is past a stated limit.
    SINEW_STATUS_LIMIT_EXCEEDED = 10,
    // A file could not be read or written, or a thread could not start.
    SINEW_STATUS_IO = 11,
    // Your buffer cannot hold the result.
    SINEW_STATUS_BUFFER_TOO_SMALL = 12,
    // This kind of job does not give that result.
    SINEW_STATUS_NO_RESULT = 13,
    // A fault in Sinew. The context can still be used. Please report the message.
    SINEW_STATUS_INTERNAL = 14,
    // `SINEW_DEVICE_CUDA` was asked for, and there is no card or driver, or too little video memory.
    SINEW_STATUS_DEVICE = 15,
    // A step had a number that is not finite, or a zero rotation. The pose is untouched.
    SINEW_STATUS_NOT_FINITE = 16,
    // A step's pose lacks some of the character's bones, as at a lower LOD. It is untouched.
    SINEW_STATUS_MISSING_BONES = 17,
    // Another thread is stepping that instance. The pose is untouched.
    SINEW_STATUS_BUSY = 18,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewStatus SinewStatus;
#else
typedef uint32_t SinewStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A signed axis of your space.
enum SinewAxis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Detect it.
    SINEW_AXIS_AUTO = 0,
    SINEW_AXIS_POSITIVE_X = 1,
    SINEW_AXIS_NEGATIVE_X = 2,
    SINEW_AXIS_POSITIVE_Y = 3,
    SINEW_AXIS_NEGATIVE_Y = 4,
    SINEW_AXIS_POSITIVE_Z = 5,
    SINEW_AXIS_NEGATIVE_Z = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewAxis SinewAxis;
#else
typedef uint32_t SinewAxis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which way the third axis points, given the other two.
enum SinewHandedness
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // glTF, Godot, Blender and Maya.
    SINEW_HANDEDNESS_RIGHT = 0,
    // Unity and Unreal.
    SINEW_HANDEDNESS_LEFT = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewHandedness SinewHandedness;
#else
typedef uint32_t SinewHandedness;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A version of VRM.
enum SinewVrmVersion
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The input's, or else 1.0.
    SINEW_VRM_VERSION_AUTO = 0,
    // 0.x, which VSeeFace needs.
    SINEW_VRM_VERSION_ZERO = 1,
    // 1.0.
    SINEW_VRM_VERSION_ONE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewVrmVersion SinewVrmVersion;
#else
typedef uint32_t SinewVrmVersion;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a skeleton or its weights are found.
enum SinewMethod
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The best that the library has.
    SINEW_METHOD_AUTO = 0,
    // From the mesh's volume and symmetry. It needs no data.
    SINEW_METHOD_GEOMETRIC = 1,
    // UniRig's published networks. The library never downloads them: `sinew models pull unirig` does.
    SINEW_METHOD_UNIRIG = 2,
    // Puppeteer's published networks. Its skin model is for non-commercial use only.
    SINEW_METHOD_PUPPETEER = 3,
    // Sinew's own networks, which revise the geometric result. Their weights are part of the library.
    SINEW_METHOD_LEARNED = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewMethod SinewMethod;
#else
typedef uint32_t SinewMethod;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where networks run.
enum SinewDevice
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // On CUDA, or on the CPU if that fails for any reason. `SINEW_METHOD_LEARNED` takes the CPU. In a summary: no
    // network ran.
    SINEW_DEVICE_AUTO = 0,
    // On the CPU.
    SINEW_DEVICE_CPU = 1,
    // On CUDA, or the job fails with `SINEW_STATUS_DEVICE`.
    SINEW_DEVICE_CUDA = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewDevice SinewDevice;
#else
typedef uint32_t SinewDevice;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the CPU stores a network's weights. CUDA always stores half precision.
enum SinewPrecision
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SINEW_PRECISION_F16 = 0,
    SINEW_PRECISION_F32 = 1,
    SINEW_PRECISION_INT8 = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewPrecision SinewPrecision;
#else
typedef uint32_t SinewPrecision;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a network's skeleton is searched for.
enum SinewSearch
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // As its authors do: 15 sampled beams for UniRig, and greedily for Puppeteer.
    SINEW_SEARCH_PUBLISHED = 0,
    // The likeliest token at each step. It is the fastest.
    SINEW_SEARCH_GREEDY = 1,
    // Beam search.
    SINEW_SEARCH_BEAMS = 2,
    // Beam search with candidates drawn at random.
    SINEW_SEARCH_SAMPLED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewSearch SinewSearch;
#else
typedef uint32_t SinewSearch;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a body is laid out. Wings, tails and long necks are added to any plan that has them.
enum SinewPlan
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Detect it.
    SINEW_PLAN_AUTO = 0,
    // Two legs.
    SINEW_PLAN_BIPED = 1,
    // Four legs under a level trunk.
    SINEW_PLAN_QUADRUPED = 2,
    // Wings in place of arms.
    SINEW_PLAN_AVIAN = 3,
    // A swimming body with fins.
    SINEW_PLAN_AQUATIC = 4,
    // One long body with no limbs.
    SINEW_PLAN_SERPENT = 5,
    // Six legs.
    SINEW_PLAN_HEXAPOD = 6,
    // Eight legs.
    SINEW_PLAN_OCTOPOD = 7,
    // A general tree that follows the shape.
    SINEW_PLAN_OTHER = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewPlan SinewPlan;
#else
typedef uint32_t SinewPlan;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whose names, hierarchy and bone axes the skeleton gets.
enum SinewNames
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SINEW_NAMES_MIXAMO = 0,
    SINEW_NAMES_UNITY = 1,
    SINEW_NAMES_UNREAL = 2,
    SINEW_NAMES_VRM = 3,
    // Character Creator 4.
    SINEW_NAMES_CC4 = 4,
    SINEW_NAMES_TRIPO = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewNames SinewNames;
#else
typedef uint32_t SinewNames;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a rig job does with input that has a skeleton.
enum SinewExistingRig
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Fail with `SINEW_STATUS_ALREADY_RIGGED`.
    SINEW_EXISTING_RIG_REFUSE = 0,
    // Make a new rig. Regions that the edits lock keep their old weights.
    SINEW_EXISTING_RIG_REPLACE = 1,
    // Add only the chains that it lacks. Its joints come first in the result. It has to have weights.
    SINEW_EXISTING_RIG_KEEP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewExistingRig SinewExistingRig;
#else
typedef uint32_t SinewExistingRig;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kind of file that a folder's rigs are written as.
enum SinewModelFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SINEW_MODEL_FORMAT_GLB = 0,
    SINEW_MODEL_FORMAT_VRM = 1,
    SINEW_MODEL_FORMAT_FBX = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewModelFormat SinewModelFormat;
#else
typedef uint32_t SinewModelFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What drives a joint.
enum SinewJointKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Animation.
    SINEW_JOINT_KIND_BODY = 0,
    // Physics: it swings behind its parent.
    SINEW_JOINT_KIND_SPRING = 1,
    // A share of its limb's roll.
    SINEW_JOINT_KIND_TWIST = 2,
    // Nothing, or a blend of its neighbours.
    SINEW_JOINT_KIND_HELPER = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewJointKind SinewJointKind;
#else
typedef uint32_t SinewJointKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A list of face controls.
enum SinewFaceSet
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // ARKit's shapes, in the order that every array of 52 here has.
    SINEW_FACE_SET_ARKIT = 0,
    // The scores of MediaPipe's face landmarker: `_neutral`, then the shapes by the alphabet, with no tongueOut.
    SINEW_FACE_SET_MEDIAPIPE = 1,
    // The visemes of Oculus Lipsync, in its order: sil, PP, FF, TH, DD, kk, CH, SS, nn, RR, aa, E, ih, oh, ou.
    SINEW_FACE_SET_VISEMES = 2,
    // The preset expressions of VRM 1.0.
    SINEW_FACE_SET_VRM = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewFaceSet SinewFaceSet;
#else
typedef uint32_t SinewFaceSet;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a picture of a face shows.
enum SinewFaceView
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Each of the 52 shapes in the options' `morphs`.
    SINEW_FACE_VIEW_SHEET = 0,
    // The parts and landmarks that are found.
    SINEW_FACE_VIEW_PARTS = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewFaceView SinewFaceView;
#else
typedef uint32_t SinewFaceView;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a shape came from.
enum SinewShapeSource
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Sinew made it.
    SINEW_SHAPE_SOURCE_GENERATED = 0,
    // The mesh has it under this name. Leave yours as it is.
    SINEW_SHAPE_SOURCE_KEPT = 1,
    // It is copied, split or mixed from shapes that the artist gave other names.
    SINEW_SHAPE_SOURCE_REUSED = 2,
    // It is a mix of the 52.
    SINEW_SHAPE_SOURCE_MIXED = 3,
    // It moves nothing. Add it all the same, since trackers expect every name.
    SINEW_SHAPE_SOURCE_EMPTY = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewShapeSource SinewShapeSource;
#else
typedef uint32_t SinewShapeSource;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a correction may not change about a bone.
enum SinewPin
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing.
    SINEW_PIN_FREE = 0,
    // Its own rotation, bit for bit. It still moves with its parent.
    SINEW_PIN_ROTATION = 1,
    // Its place and direction in the mesh's space, as for a hand on a rail. The bones above it may still turn.
    SINEW_PIN_PLACE = 2,
    // Its place relative to the other bones that are pinned so, as for two hands on a rifle.
    SINEW_PIN_GRIP = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewPin SinewPin;
#else
typedef uint32_t SinewPin;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What finds the nearest poses that are clear.
enum SinewSolver
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // On the triangles themselves, and all frames together.
    SINEW_SOLVER_EXACT = 0,
    // What `sinew_step` does, frame by frame.
    SINEW_SOLVER_REALTIME = 1,
    // On the collision field. If the blob has none, one is trained, at an effort of 1 unless another is given.
    SINEW_SOLVER_FIELD = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewSolver SinewSolver;
#else
typedef uint32_t SinewSolver;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the correction did in a step.
enum SinewOutcome
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing. Every bone but the springs, twists and helpers is as it came, bit for bit.
    SINEW_OUTCOME_CLEAR = 0,
    // It turned bones, and the shapes are apart.
    SINEW_OUTCOME_CORRECTED = 1,
    // It turned bones, but the frame's budget ended before the shapes were apart.
    SINEW_OUTCOME_OVERLAPPING = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SinewOutcome SinewOutcome;
#else
typedef uint32_t SinewOutcome;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What was loaded.
typedef struct SinewLibraryInfo {
    // `sizeof` this struct.
    size_t size;
    // The release, such as "0.1.0". It stays valid while the library is loaded.
    const char *version;
    // The library's `SINEW_API_VERSION`. It has everything in your header if this is at least yours.
    uint32_t api_version;
    // `SINEW_FEATURE_` bits.
    uint32_t features;
} SinewLibraryInfo;

// A context's threads, and your space. The default space is glTF's.
//
//              up   forward  handedness  metres_per_unit
//     glTF     +Y   +Z       right       1
//     Unity    +Y   +Z       left        1
//     Unreal   +Z   +Y       left        0.01
//     Blender  +Z   -Y       right       1
typedef struct SinewContextOptions {
    // `sizeof` this struct.
    size_t size;
    // The length of your unit.
    double metres_per_unit;
    // A `SinewAxis`: your world's up.
    uint32_t up;
    // A `SinewAxis`: the way that your characters usually face. A mesh that lies otherwise is still detected.
    uint32_t forward;
    // A `SinewHandedness`.
    uint32_t handedness;
    // Threads for jobs, up to 256. Zero, the default, means one for each core.
    uint32_t threads;
} SinewContextOptions;

// Owns settings, threads, jobs, characters and instances.
typedef struct SinewContext {
    // Opaque. Zero is null.
    uint64_t id;
} SinewContext;

// A joint at rest, at unit scale. Joints that a job returned can be passed back as they are.
//
// Rotations are quaternions, as x, y, z, w. A joint's own axes are converted along with the world's, as an engine's
// glTF importer does, so a joint that lines up with the world does so in every space.
typedef struct SinewJoint {
    // `sizeof` this struct.
    size_t size;
    // Unique in its skeleton. In a result, this and `role` stay valid until the job is destroyed.
    const char *name;
    // What it is, whatever its name: "hips", "left_lower_arm", "spine.2", "right_leg1.3". Null if that is not known.
    const char *role;
    // The index of an earlier joint, or -1.
    int32_t parent;
    // A `SinewJointKind`.
    uint32_t kind;
    // Nonzero if it must get no weight, as with a root on the floor.
    uint32_t weightless;
    // Nonzero if `tail` is set.
    uint32_t has_tail;
    // Where it pivots, in the mesh's space.
    float position[3];
    // Its axes in the mesh's space. All zeros is taken as no rotation.
    float rotation[4];
    // Where its bone ends, in the mesh's space.
    float tail[3];
    // `position` in its parent's space. This and the fields below are ignored in input.
    float local_position[3];
    // `rotation` in its parent's space.
    float local_rotation[4];
    // From the mesh's space to the joint's. The translation is in elements 12, 13 and 14, as in glTF, Unity and
    // Unreal.
    float inverse_bind[16];
    // The length of its bone, or zero without a tail.
    float length;
} SinewJoint;

// How networks run. Zero is every field's default.
typedef struct SinewNetworkOptions {
    // `sizeof` this struct.
    size_t size;
    // The folder of checkpoints. By default that of the environment variable SINEW_MODELS, or else the one that
    // `sinew models pull` fills. A job whose model is absent fails with `SINEW_STATUS_IO`.
    const char *models;
    // Picks the points that a network sees, and the draws of a sampled search.
    uint64_t seed;
    // A `SinewDevice`.
    uint32_t device;
    // A `SinewPrecision`.
    uint32_t precision;
    // A `SinewSearch`.
    uint32_t search;
    // The beams of `SINEW_SEARCH_BEAMS` and `SINEW_SEARCH_SAMPLED`. Zero means 4.
    uint32_t beams;
    // The path of fine-tuned weights for `SINEW_METHOD_LEARNED`, in place of those in the library.
    const char *weights;
} SinewNetworkOptions;

// A blendshape that a mesh already has.
typedef struct SinewMorph {
    // `sizeof` this struct.
    size_t size;
    // Its name. Shapes of several parts that have one name are taken as one.
    const char *name;
    // x, y and z of each offset, at full weight and in the mesh's space.
    const float *offsets;
    // How many offsets there are.
    size_t count;
    // The vertex of each offset, counted from `first_vertex`. Null means that they follow each other.
    const uint32_t *vertices;
    // Where its part starts among the mesh's vertices.
    size_t first_vertex;
    // What it adds to the unit normal of each of those vertices, for a copy of the mesh to keep. Optional.
    const float *normals;
} SinewMorph;

// What else is known of a head, and how its shapes are made.
typedef struct SinewFaceOptions {
    // `sizeof` this struct.
    size_t size;
    // The shapes that the mesh has. ARKit's are kept, and its blinks, vowels and brows are reused. Not for files.
    const struct SinewMorph *morphs;
    // Up to 16,384.
    size_t morph_count;
    // x, y and z of each vertex's normal. Only `turn_normals` needs them. Not for files.
    const float *normals;
    // The text of an edits file. Only its `face` applies. Optional.
    const char *edits;
    // `SINEW_SHAPE_COUNT` factors, from 0 to 2. Null means 1 for each. mouthClose also takes jawOpen's.
    const float *strengths;
    // `SINEW_SHAPE_COUNT` flags: nonzero makes a shape again even if the mesh has it. Null keeps them all.
    const uint8_t *overwrite;
    // A `SinewAxis`: the head's up. It needs `forward`.
    uint32_t up;
    // A `SinewAxis`: the way that the face looks. By default the mesh's joints say, or else it is detected.
    uint32_t forward;
    // Nonzero, as by default, to make ARKit's shapes from the artist's where they match.
    uint32_t reuse;
    // Nonzero to give the shapes normal offsets. Toon normals get none.
    uint32_t turn_normals;
    // Nonzero to add the 15 visemes as shapes, after the 52.
    uint32_t visemes;
    // Nonzero to add VRM's 18 presets as shapes, after those.
    uint32_t presets;
    // A `SinewDevice`. By default the CPU, which takes less time than a GPU does to start.
    uint32_t device;
} SinewFaceOptions;

// How gaits are made. Zero is every field's default.
typedef struct SinewGaitOptions {
    // `sizeof` this struct.
    size_t size;
    // A `SinewPlan`: whether a body with no legs swims or slithers. By default its shape says.
    uint32_t plan;
    // A `SinewAxis`: the character's up. Set both this and `forward`, or neither, which takes them from the skeleton.
    uint32_t up;
    // A `SinewAxis`: the way that it faces.
    uint32_t forward;
    // Nonzero makes the clips travel. Otherwise they stay in place.
    uint32_t root_motion;
} SinewGaitOptions;

// One level of detail. Joints that it drops stay in the skeleton, and their weights go to their parents.
typedef struct SinewLevel {
    // `sizeof` this struct.
    size_t size;
    // The most triangles.
    size_t triangle_count;
    // The most joints that move one vertex, from 1 to 8, or zero for as many as the source has.
    uint32_t influences;
    // Nonzero to move the fingers with the hand.
    uint32_t drop_fingers;
    // Nonzero to give twist joints no weight.
    uint32_t drop_twist;
    // Nonzero to move the face's joints with the head. Its shapes stay.
    uint32_t drop_face;
} SinewLevel;

// How to make levels of detail.
typedef struct SinewLodOptions {
    // `sizeof` this struct.
    size_t size;
    // The levels after the full mesh, each with fewer triangles than the last.
    const struct SinewLevel *levels;
    // Up to 7.
    size_t level_count;
    // Nonzero to put the head, and whatever else the shapes move, in parts of its own.
    uint32_t split_head;
} SinewLodOptions;

// How a VRM is written. The other formats take only the defaults.
typedef struct SinewExportOptions {
    // `sizeof` this struct.
    size_t size;
    // A `SinewVrmVersion`. A VRM cannot be given another than its own.
    uint32_t vrm_version;
    // Nonzero to keep the materials physically based, and not make them MToon. A VRM keeps its own either way.
    uint32_t no_toon;
    // The brightness of the side away from the light, from 0 to 1. By default 0.6.
    float shade;
    // The width of a black outline, in metres. By default 0, for none.
    float outline;
    // The avatar's height in metres. By default 0, which keeps its size if that can be a height in metres.
    float height;
    // Zero.
    uint32_t reserved;
    // JSON text with fields of VRM 1.0's `meta`, such as `{"name": "Ada", "authors": ["Me"]}`. Terms of use that it
    // leaves out are a VRM's own, or else the most restrictive. Optional.
    const char *meta;
    // The path of a square PNG or JPEG for applications to list the avatar by. Optional.
    const char *thumbnail;
} SinewExportOptions;

// The further steps of `sinew rig`. Each is taken if its options are not null. Start it as `{sizeof it}`.
typedef struct SinewRigSteps {
    // `sizeof` this struct.
    size_t size;
    // The 52 shapes.
    const struct SinewFaceOptions *face;
    // An idle and gaits. They take the rig's `up` and `forward`.
    const struct SinewGaitOptions *gaits;
    // Levels of detail, in files beside the output.
    const struct SinewLodOptions *lods;
    // How a VRM is written, if not by default.
    const struct SinewExportOptions *vrm;
    // Nonzero to open a painted face for its shapes.
    uint32_t open_face;
} SinewRigSteps;

// How to rig.
typedef struct SinewRigOptions {
    // `sizeof` this struct.
    size_t size;
    // A `SinewMethod`.
    uint32_t method;
    // A `SinewPlan`.
    uint32_t plan;
    // A `SinewAxis`: this character's up, if it should not be detected.
    uint32_t up;
    // A `SinewAxis`: the way that it faces, if that should not be detected.
    uint32_t forward;
    // A `SinewNames`.
    uint32_t names;
    // A `SinewExistingRig`.
    uint32_t existing_rig;
    // Nonzero gives arms and legs twist bones. Off by default.
    uint32_t twist;
    // Nonzero gives joints to hair, capes, skirts, jaws, eyes and shoulder plates. On by default.
    uint32_t attachments;
    // The most joints, counting the root. Zero, the default, sets no budget.
    uint32_t max_bones;
    // The most joints that move one vertex, from 1 to 8. By default 4.
    uint32_t influences;
    // The text of an edits file, which pins joints, adds or drops chains, and binds regions. Optional.
    const char *edits;
    // The studio's own skeleton, to be fitted with its names, parents and order unchanged. Optional.
    const struct SinewJoint *skeleton;
    // Its joints, or zero.
    size_t skeleton_joint_count;
    // Names that new joints must not take, such as those of your scene's other nodes. Optional.
    const char *const *reserved_names;
    // Up to 65,536.
    size_t reserved_name_count;
    // How networks run. Optional.
    const struct SinewNetworkOptions *networks;
    // An edited skeleton, from which a network generates the rest. Its joints keep their places. Optional.
    const struct SinewJoint *prefix;
    // Its joints, or zero.
    size_t prefix_joint_count;
    // A `SinewMethod` for the weights. The default follows `method`, but takes Sinew's own weights, with a warning,
    // where Puppeteer's skin model is absent.
    uint32_t skin_method;
    // What a job on a file or a folder does after rigging. Optional. On arrays, each of those is a job of its own.
    const struct SinewRigSteps *steps;
} SinewRigOptions;

// How to weight a mesh to a skeleton that it already has.
typedef struct SinewSkinOptions {
    // `sizeof` this struct.
    size_t size;
    // The most joints that move one vertex, from 1 to 8. By default 4.
    uint32_t influences;
    // The text of an edits file. Only its regions apply. Optional.
    const char *edits;
    // How a network runs. Optional.
    const struct SinewNetworkOptions *networks;
    // A `SinewMethod`. A job that copies weights takes no network.
    uint32_t method;
} SinewSkinOptions;

// How to draw a preview.
typedef struct SinewPreviewOptions {
    // `sizeof` this struct.
    size_t size;
    // The side of each view in pixels, from 128 to 2048. By default 400.
    uint32_t tile_size;
    // A `SinewAxis`: the character's up. Set both this and `forward`, or neither, which takes them from the skeleton
    // or else from your space. A job on a file takes neither.
    uint32_t up;
    // A `SinewAxis`: the way that it faces.
    uint32_t forward;
    // The heading. Optional.
    const char *title;
} SinewPreviewOptions;

// A submesh. Edits and reports refer to parts by name.
typedef struct SinewPart {
    // `sizeof` this struct.
    size_t size;
    // May be null.
    const char *name;
    // Its material's name. May be null.
    const char *material;
    // The start of its run of the mesh's vertices.
    size_t first_vertex;
    // The length of that run.
    size_t vertex_count;
    // The start of its run of the mesh's triangles.
    size_t first_triangle;
    // The length of that run.
    size_t triangle_count;
} SinewPart;

// A whole character at rest, and any rig that it has. It need not be welded, closed or consistently wound.
typedef struct SinewMesh {
    // `sizeof` this struct.
    size_t size;
    // x, y and z for each vertex.
    const float *positions;
    // Bytes from one position to the next, up to 4096. Zero means 12.
    size_t position_stride;
    // Up to 30 million.
    size_t vertex_count;
    // Three vertices for each triangle. They count from the start of `positions`, whatever their part.
    const uint32_t *indices;
    // Up to 20 million.
    size_t triangle_count;
    // Optional.
    const struct SinewPart *parts;
    // Up to 65,536. Zero makes the mesh one part.
    size_t part_count;
    // Its skeleton, with parents before their children. Optional.
    const struct SinewJoint *joints;
    // Up to 4096, or zero for no skeleton.
    size_t joint_count;
    // Slots for each vertex in the two arrays below, from 1 to 8, or zero for no weights.
    size_t influences;
    // The joint in each slot.
    const uint16_t *weight_joints;
    // The weight in each slot, in any order. Each vertex's are scaled to sum to one.
    const float *weights;
} SinewMesh;

// Work in the background, and then its result.
typedef struct SinewJob {
    // Opaque. Zero is null.
    uint64_t id;
} SinewJob;

// The paths of a job on files. A job refuses a path that it has no use for.
typedef struct SinewFiles {
    // `sizeof` this struct.
    size_t size;
    // A GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one.
    const char *input;
    // The GLB, VRM or FBX to write, or a preview job's PNG. It is written whole or not at all, never over an input.
    const char *output;
    // Rig, skin and face: a PNG sheet to write as well. Optional.
    const char *preview;
    // Rig, skin, face and check: an edits file, in place of the options' `edits`. Optional.
    const char *edits;
    // Rig: a file that holds the studio's skeleton, in place of the options' `skeleton`. Optional.
    const char *skeleton;
    // Skin: a rigged file whose skeleton and weights are copied to the input. Optional.
    const char *weights_from_file;
    // Skin: the name of the input's part whose weights are copied to its other parts. Optional.
    const char *weights_from_part;
    // Rig: a file that holds an edited skeleton, in place of the options' `prefix`. Optional.
    const char *prefix;
} SinewFiles;

// How far a job is.
typedef struct SinewProgress {
    // `sizeof` this struct.
    size_t size;
    // From 0 to 1. It never goes back, and is 1 once the job has worked.
    float fraction;
    // What the job is doing, in a few words for a progress bar. Empty while it waits its turn.
    char stage[60];
} SinewProgress;

// How to work through a folder. Start it as `{sizeof it}`.
typedef struct SinewFolderOptions {
    // `sizeof` this struct.
    size_t size;
    // The bytes that the models in hand may be estimated to need. One that needs more is rigged alone. Zero is 4 GiB.
    uint64_t memory;
    // A `SinewModelFormat`.
    uint32_t format;
    // Whether models that are up to date are rigged again.
    uint32_t force;
} SinewFolderOptions;

// The sizes of a job's results, and what a rig job found. Whatever does not apply to the job is zero.
typedef struct SinewSummary {
    // `sizeof` this struct.
    size_t size;
    // The skeleton's joints.
    size_t joint_count;
    // The vertices that have weights.
    size_t vertex_count;
    // Slots for each vertex.
    size_t influences;
    // The lines that `sinew_job_get_warnings` gives.
    size_t warning_count;
    // The picture's width in pixels.
    size_t picture_width;
    // Its height.
    size_t picture_height;
    // A `SinewPlan`.
    uint32_t plan;
    // How sure the method is of the plan and the fit, from 0 to 1.
    float confidence;
    // A `SinewAxis`: the nearest to the character's up.
    uint32_t up;
    // A `SinewAxis`: the nearest to the way that it faces.
    uint32_t forward;
    // Nonzero if the rig suits Unity's and VRM's humanoid.
    uint32_t humanoid;
    // Nonzero if the mesh, and so the rig, is symmetric.
    uint32_t symmetric;
    // A `SinewMethod`: the one that found the skeleton.
    uint32_t method;
    // A `SinewMethod`: the one that found the weights.
    uint32_t skin_method;
    // A `SinewDevice`: where networks ran. The report names the card or the instruction set.
    uint32_t device;
    // Nonzero if `SINEW_DEVICE_AUTO` fell back to the CPU. `sinew_job_get_fallback` says why.
    uint32_t fell_back;
    // The clips that `sinew_job_get_new_clip` gives.
    size_t clip_count;
    // The meshes that `sinew_job_get_copy` gives.
    size_t copy_count;
} SinewSummary;

// A joint in a humanoid's T-pose.
typedef struct SinewHumanJoint {
    // `sizeof` this struct.
    size_t size;
    // Its name in Unity's `HumanBodyBones`, such as "LeftIndexProximal". Empty if it is none of those.
    char bone[36];
    // In its parent's space. Only the hips' differs from the rest pose's: they rise as the legs straighten.
    float local_position[3];
    // In its parent's space.
    float local_rotation[4];
} SinewHumanJoint;

// The sizes of a face job's results.
typedef struct SinewFaceSummary {
    // `sizeof` this struct.
    size_t size;
    // The 52, and then any visemes and presets.
    size_t shape_count;
    // The named points.
    size_t landmark_count;
    // The parts that the head has.
    size_t part_count;
} SinewFaceSummary;

// A shape that a job gives. Here and below, text stays valid until the job is destroyed.
typedef struct SinewFaceShape {
    // `sizeof` this struct.
    size_t size;
    // Apple's name. That of a shape which is kept is the mesh's own, and may differ in case.
    const char *name;
    // Why it moves nothing. Empty if it moves something.
    const char *reason;
    // The vertices whose position or normal it changes.
    size_t vertex_count;
    // A `SinewShapeSource`.
    uint32_t source;
} SinewFaceShape;

// A named point of a face.
typedef struct SinewLandmark {
    // `sizeof` this struct.
    size_t size;
    // As edits pin it, such as "left_upper_lid".
    const char *name;
    // In the mesh's space.
    float position[3];
} SinewLandmark;

// All of one kind of part on one side of a head.
typedef struct SinewFacePart {
    // `sizeof` this struct.
    size_t size;
    // As edits name it, such as "lower_teeth".
    const char *kind;
    // "left" or "right" for what belongs to an eye, and "centre" for the rest.
    const char *side;
    // How many vertices it has.
    size_t vertex_count;
} SinewFacePart;

// A part's base colour.
typedef struct SinewMaterial {
    // `sizeof` this struct.
    size_t size;
    // Its texture as sRGB bytes, or null. The first row is the one at v = 0, whichever way up your engine has that.
    const uint8_t *pixels;
    // Up to 16,384. A side of 2,048 is enough.
    uint32_t width;
    // Up to 16,384.
    uint32_t height;
    // Bytes for each pixel: 3 for red, green and blue, or 4 with one that is ignored. Results have 4, and are opaque.
    uint32_t channels;
    // Linear red, green and blue, which multiply the texture and the vertices' colours.
    float colour[3];
    // From 0 to 1. It is ignored in input.
    float roughness;
} SinewMaterial;

// What a mesh has besides its positions. Every array is optional.
typedef struct SinewSurface {
    // `sizeof` this struct.
    size_t size;
    // x, y and z of each vertex's normal.
    const float *normals;
    // u and v of each vertex. Levels of detail keep their seams.
    const float *uvs;
    // Linear red, green and blue of each vertex.
    const float *colours;
    // The mesh's blendshapes.
    const struct SinewMorph *morphs;
    // Up to 16,384.
    size_t morph_count;
    // One for each of the mesh's parts. A painted face is found in these, and levels of detail do not read them.
    const struct SinewMaterial *materials;
} SinewSurface;

// A point of the source mesh.
typedef struct SinewOrigin {
    // Three of its vertices.
    uint32_t vertices[3];
    // Their shares, which sum to one. They are all zero for a vertex that is wholly new.
    float shares[3];
} SinewOrigin;

// Where one of a copy's parts belongs.
typedef struct SinewPartOrigin {
    // The source's part that it comes from, or that a new part is drawn with.
    uint32_t part;
    // Nonzero if it has a material of its own, which is in the copy's `surface` and is named in its `SinewPart`.
    uint32_t new_material;
    // Nonzero if it has been split off with the head. No shape then moves any other part.
    uint32_t head;
} SinewPartOrigin;

// A changed copy of a mesh. All that it points to stays valid until the job is destroyed, and can be given to any job.
typedef struct SinewCopy {
    // `sizeof` this struct.
    size_t size;
    // Zero for the full mesh, or its level of detail.
    size_t level;
    // Its positions, triangles, joints and weights. Its parts cover it in order, and share no vertices.
    const struct SinewMesh *mesh;
    // Its normals, texture coordinates, colours and shapes. The materials of parts that are not new are plain white.
    const struct SinewSurface *surface;
    // For each vertex, the point whose weights and shapes it has.
    const struct SinewOrigin *places;
    // For each vertex, the point whose texture coordinates it has. Blend tangents and any other attributes by these.
    const struct SinewOrigin *looks;
    // One for each part.
    const struct SinewPartOrigin *parts;
} SinewCopy;

// Scales, then rotates, then moves. It will never grow, so it has no size.
typedef struct SinewTransform {
    // In the parent's space.
    float position[3];
    // A quaternion, as x, y, z, w.
    float rotation[4];
    // One on each axis leaves the size alone.
    float scale[3];
} SinewTransform;

// A bone as your engine has it. Your bones need not have the order, the axes or the scales of the joints that were
// baked, and may include others. They are matched by name, ignoring case, punctuation and namespaces if need be.
typedef struct SinewBone {
    // `sizeof` this struct.
    size_t size;
    // In a result, it stays valid until the character is destroyed.
    const char *name;
    // The index of an earlier or a later bone, or -1.
    int32_t parent;
    // Its place in the bind pose, relative to its parent, or to the mesh if it has none. The scale has the same size on
    // all three axes, and may mirror.
    struct SinewTransform rest;
} SinewBone;

// An animation, as a pose at each of some times.
typedef struct SinewClip {
    // `sizeof` this struct.
    size_t size;
    // For the report. Optional.
    const char *name;
    // Seconds, increasing. Motion between frames is not tested, so sample at 30 a second or more.
    const float *times;
    // A job's clips may hold 20 million transforms in all.
    size_t frame_count;
    // For each frame, a transform for each bone.
    const struct SinewTransform *poses;
    // The skeleton that the poses are of. Without it they are of the mesh's joints. A joint that it lacks is at rest.
    const struct SinewBone *bones;
    // Up to 4096, or zero.
    size_t bone_count;
    // In a new clip: how fast you have to move the character, in your units a second, for planted feet to stay put.
    // It is zero if the clip travels by itself. This and `loops` are ignored in input.
    float velocity[3];
    // In a new clip: nonzero if its last frame repeats its first, apart from any travel.
    uint32_t loops;
} SinewClip;

// What counts as a collision, and what is baked.
typedef struct SinewBakeOptions {
    // `sizeof` this struct.
    size_t size;
    // Surface that is closer than this along the skin may fold into itself. A share of the height: by default 0.25.
    float crease;
    // How long the collision field is trained, from 0.01 to 10, where 1 takes about a minute. Only
    // `SINEW_SOLVER_FIELD` uses a field. Zero, the default, bakes none.
    float field_effort;
    // Picks the poses that the field is trained on.
    uint64_t seed;
    // Clips that the field also learns from. Optional, and only for a bake job.
    const struct SinewClip *seed_clips;
    // Up to 65,536.
    size_t seed_clip_count;
    // Indices of joints whose surface collides with nothing, nor does that of the joints below them. Optional.
    const uint32_t *left_out_joints;
    // Up to 65,536.
    size_t left_out_joint_count;
    // Indices of parts that collide with nothing. Optional.
    const uint32_t *left_out_parts;
    // Up to 65,536.
    size_t left_out_part_count;
    // The path of fine-tuned weights for `SINEW_METHOD_LEARNED`, in place of those in the library. Optional.
    const char *weights;
    // A `SinewMethod` for the springs' stiffness, drag and gravity. The default takes the geometric rules, unless
    // there are `weights`.
    uint32_t spring_method;
} SinewBakeOptions;

// Your wishes for one bone. Zero is every field's default. Of two for one bone, the later holds.
typedef struct SinewControl {
    // `sizeof` this struct.
    size_t size;
    // In a step, the index of a bone. In a job, of one of the mesh's joints.
    uint32_t bone;
    // A `SinewPin`.
    uint32_t pin;
    // The share of the correction that this bone and those below it go without, from 0 to 1.
    float fade;
    // Nonzero if the surface that this bone and those below it carry collides with nothing.
    uint32_t left_out;
} SinewControl;

// How clips are untangled. Zero is every field's default.
typedef struct SinewUntangleOptions {
    // `sizeof` this struct.
    size_t size;
    // A `SinewSolver`.
    uint32_t solver;
    // The room left between surfaces that crossed, as a share of the mesh's longest side, up to 0.2.
    float margin;
    // Nonzero if the frames are unrelated poses.
    uint32_t independent_frames;
    // Nonzero lets the exact solver part hands from what they touch, and move planted feet.
    uint32_t free_contacts;
    // Pins, fades and what is left out. Optional.
    const struct SinewControl *controls;
    // Up to 4096.
    size_t control_count;
    // This character's blob. Without it, what the solver needs is baked first.
    const uint8_t *blob;
    // Its bytes, or zero.
    size_t blob_length;
    // What counts as a collision, and how anything is baked. Optional.
    const struct SinewBakeOptions *bake;
} SinewUntangleOptions;

// How a video is followed.
typedef struct SinewFollowOptions {
    // `sizeof` this struct.
    size_t size;
    // The clip's name. Optional.
    const char *name;
    // Scales how much the motion is smoothed, from 0 to 100. By default 1.
    float smoothing;
    // The camera's angle from the picture's top to its bottom, in degrees. Zero, the default, estimates the camera.
    float field_of_view;
    // The camera's place in the mesh's space.
    float camera_position[3];
    // The way that it looks.
    float camera_forward[3];
    // Towards the picture's top.
    float camera_up[3];
} SinewFollowOptions;

// How clips are retargeted. Zero is every field's default.
typedef struct SinewRetargetOptions {
    // `sizeof` this struct.
    size_t size;
    // The path of a GLB, glTF, VRM, FBX or BVH file whose clips are retargeted too, after any others. Optional.
    const char *file;
    // The name of the one clip to take from that file. Optional.
    const char *only;
    // How self-collision is then taken out. Without it, none is. It takes no blob.
    const struct SinewUntangleOptions *untangle;
    // Nonzero removes the root motion.
    uint32_t in_place;
    // Nonzero leaves feet where the legs put them, without planting them.
    uint32_t free_feet;
} SinewRetargetOptions;

// A video of the character, whose camera is fixed and whose first frame shows the rest pose. Set `path` or `pixels`.
typedef struct SinewVideo {
    // `sizeof` this struct.
    size_t size;
    // A folder of PNG, JPEG, BMP or TGA frames, or a file that ffmpeg reads.
    const char *path;
    // The ffmpeg program, if it is not on the PATH. Without one, a file fails with `SINEW_STATUS_UNSUPPORTED`.
    const char *ffmpeg;
    // Each frame in turn, as rows from the top with red, green and blue for each pixel.
    const uint8_t *pixels;
    // For `pixels`: from 32 to 8192.
    size_t width;
    // For `pixels`: from 32 to 8192.
    size_t height;
    // For `pixels`: up to 1200.
    size_t frame_count;
    // Zero means a file's own, or else 30.
    float frames_per_second;
} SinewVideo;

// A joint of VRM's `VRMC_springBone`, as the file has it: in metres, and in glTF's axes.
typedef struct SinewVrmSpring {
    // `sizeof` this struct.
    size_t size;
    float stiffness;
    float drag_force;
    float gravity_power;
    float gravity_dir[3];
    float hit_radius;
} SinewVrmSpring;

// A bone that swings. Lengths and directions are in the mesh's space, at rest.
typedef struct SinewSpring {
    // `sizeof` this struct.
    size_t size;
    // Its index. It has a parent.
    uint32_t bone;
    // The bone beside it in the same cloth, as far down its own chain, or -1. No collider passes between the two.
    int32_t neighbour;
    // Bit `i` is set if it passes through collider `i`, as a skirt does through the arms.
    uint32_t ignored_colliders;
    // From its pivot to its far end.
    float span[3];
    // The pull towards the animated direction, up to 20,000: the square of the angular frequency at which it swings.
    float stiffness;
    // The rate at which its speed decays, per second, up to 600.
    float drag;
    // The share of its chain's own speed that the drag ignores. At 0 the air is still, and at 1 it goes along.
    float shelter;
    // Its acceleration, per second squared. It keeps its direction in the world.
    float gravity[3];
    // Nonzero if gravity bends it at rest. Otherwise the modelled shape is taken to include that bend.
    uint32_t sags;
    // How far it stays from colliders.
    float radius;
    // How far it may swing from the animated direction, in radians, unless a collider pushes it. Zero sets no limit.
    float cone;
} SinewSpring;

// A capsule on a bone.
typedef struct SinewCapsule {
    // `sizeof` this struct.
    size_t size;
    // The bone's index.
    uint32_t bone;
    // One end of its axis, in the bone's space.
    float start[3];
    // The other. If they are the same, it is a sphere.
    float end[3];
    // In the mesh's units.
    float radius;
} SinewCapsule;

// How a blob is loaded. Zero is every field's default.
typedef struct SinewCharacterOptions {
    // `sizeof` this struct.
    size_t size;
    // Your skeleton. Every pose, and every index of a bone, is then in its order. Without it the bones are the joints
    // that were baked, as `sinew_character_get_bones` gives them.
    const struct SinewBone *bones;
    // Up to 4096, or zero.
    size_t bone_count;
    // Unless this is null, these take the place of the baked springs. They may be on any bones.
    const struct SinewSpring *springs;
    // At most one for each bone.
    size_t spring_count;
    // Unless this is null, these take the place of the baked colliders, and no baked spring ignores any.
    const struct SinewCapsule *colliders;
    // Up to 32.
    size_t collider_count;
} SinewCharacterOptions;

// A blob, checked and ready to run. It never changes, and all its instances share it.
typedef struct SinewCharacter {
    // Opaque. Zero is null.
    uint64_t id;
} SinewCharacter;

// The sizes of what a character has.
typedef struct SinewCharacterInfo {
    // `sizeof` this struct.
    size_t size;
    // The transforms in a pose.
    size_t bone_count;
    // For `sinew_character_get_springs`.
    size_t spring_count;
    // For `sinew_character_get_colliders`.
    size_t collider_count;
    // For `sinew_character_get_capsules`.
    size_t capsule_count;
    // For `sinew_character_get_limits`.
    size_t limit_count;
    // For `sinew_character_get_hulls`.
    size_t hull_count;
    // For `sinew_character_get_hull_points`.
    size_t hull_point_count;
    // The longest side of the mesh at rest. Margins are shares of it.
    float longest_side;
    // Nonzero if the blob has a collision field.
    uint32_t has_field;
} SinewCharacterInfo;

// How far a bone may turn from rest: a twist about X, then a swing about Y and Z. X is along the bone.
typedef struct SinewLimit {
    // `sizeof` this struct.
    size_t size;
    // The bone's index.
    uint32_t bone;
    // Nonzero for an elbow or a knee, which folds by a positive turn about Y.
    uint32_t hinge;
    // The rotation that takes X, Y and Z to those axes in the bone's space.
    float axes[4];
    // The same in its parent's space, at rest.
    float parent_axes[4];
    // The least angle about each axis, in radians.
    float min[3];
    // The greatest.
    float max[3];
} SinewLimit;

// A convex hull around one piece of the skin. A bone may have several, and skin that nothing can cross has none.
typedef struct SinewHull {
    // `sizeof` this struct.
    size_t size;
    // The start of its run of `sinew_character_get_hull_points`.
    size_t first_point;
    // The length of that run, from 1 to 128.
    size_t point_count;
    // The index of the bone that moves most of it.
    uint32_t bone;
    // How far the skin may stand out of it, in the mesh's units.
    float padding;
} SinewHull;

// One character in a scene. It remembers its last frame.
typedef struct SinewInstance {
    // Opaque. Zero is null.
    uint64_t id;
} SinewInstance;

// One frame of one instance. Zero is the default of every field after `seconds`.
typedef struct SinewStep {
    // `sizeof` this struct.
    size_t size;
    // Whose frame it is.
    struct SinewInstance instance;
    // The animation's transform for each bone, never an earlier result. Rotations are corrected in place.
    struct SinewTransform *pose;
    // The transforms in `pose`.
    size_t bone_count;
    // The time since its last step. Zero holds the springs still.
    float seconds;
    // `SINEW_STEP_` bits.
    uint32_t flags;
    // Extra room between surfaces, as a share of the mesh's longest side. Below zero they may sink in.
    float margin;
    // The share of the correction that the whole body goes without, from 0 to 1.
    float fade;
    // Pins, fades and what is left out, for this frame. Optional.
    const struct SinewControl *controls;
    // Up to 4096.
    size_t control_count;
    // Where the mesh's space is in the world. Only springs use it.
    double world_position[3];
    // How it is turned. All zeros is taken as no rotation.
    float world_rotation[4];
    // How it is scaled. All zeros is taken as ones.
    float world_scale[3];
    // Set by the call: this step's `SinewStatus`.
    uint32_t status;
    // Set by the call: a `SinewOutcome`.
    uint32_t outcome;
    // Zero.
    uint32_t reserved;
} SinewStep;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets `*name` to a few words for a `SinewStatus`. They stay valid while the library is loaded.
SinewStatus sinew_status_name(uint32_t status, const char **name);

// Describes the library. Set `info->size` first.
SinewStatus sinew_get_library_info(struct SinewLibraryInfo *info);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_context_options_default(struct SinewContextOptions *options, size_t size);

// Makes a context and starts its threads. `options` may be null. On failure `*context` is null, and
// `SINEW_STATUS_INVALID_ARGUMENT` means that up and forward are not two different axes, that the handedness is
// unknown, that the unit is not between 1e-9 and 1e9, or that there are too many threads.
SinewStatus sinew_context_create(const struct SinewContextOptions *options, struct SinewContext *context);

// Destroys the context's characters and instances, cancels and destroys its jobs, and returns once its threads have
// ended. Do not call it from `DllMain`.
SinewStatus sinew_context_destroy(struct SinewContext context);

// The cause of the latest failure that a call on this context or on one of its jobs returned, or empty text.
// Reading it does not change it.
SinewStatus sinew_context_get_message(struct SinewContext context, char *buffer, size_t capacity, size_t *length);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_rig_options_default(struct SinewRigOptions *options, size_t size);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_skin_options_default(struct SinewSkinOptions *options, size_t size);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_preview_options_default(struct SinewPreviewOptions *options, size_t size);

// Starts to find a skeleton for a mesh and to weight the mesh to it. The job gives joints, weights and a report.
//
// As with every function that starts a job: `options` may be null, for the defaults. Malformed arguments fail here,
// and `*job` is then null. Any other failure is the job's. The job has to be destroyed, or its context.
SinewStatus sinew_rig_start(struct SinewContext context,
                            const struct SinewMesh *mesh,
                            const struct SinewRigOptions *options,
                            struct SinewJob *job);

// Starts to weight a mesh to its own joints, which need no roles or tails. The job gives weights, a report, and the
// same joints with their local transforms and inverse bind matrices. Regions that the edits lock keep the mesh's own
// weights.
SinewStatus sinew_skin_start(struct SinewContext context,
                             const struct SinewMesh *mesh,
                             const struct SinewSkinOptions *options,
                             struct SinewJob *job);

// Starts to copy the weights of `source` to `target`, such as its LOD or its clothes. The job gives weights for
// `target`, and the joints of `source` if it has them.
SinewStatus sinew_transfer_start(struct SinewContext context,
                                 const struct SinewMesh *source,
                                 const struct SinewMesh *target,
                                 const struct SinewSkinOptions *options,
                                 struct SinewJob *job);

// Starts to list a mesh's faults and, if it has joints and weights, to bend it. The job gives a report.
SinewStatus sinew_check_start(struct SinewContext context, const struct SinewMesh *mesh, struct SinewJob *job);

// Starts to draw a mesh with its skeleton, its weights and bent poses, as far as it has them. The job gives a picture.
SinewStatus sinew_preview_start(struct SinewContext context,
                                const struct SinewMesh *mesh,
                                const struct SinewPreviewOptions *options,
                                struct SinewJob *job);

// Starts what `sinew rig` does. The job writes the output and gives a report.
SinewStatus sinew_rig_file_start(struct SinewContext context,
                                 const struct SinewFiles *files,
                                 const struct SinewRigOptions *options,
                                 struct SinewJob *job);

// Starts what `sinew skin` does. The job writes the output and gives a report.
SinewStatus sinew_skin_file_start(struct SinewContext context,
                                  const struct SinewFiles *files,
                                  const struct SinewSkinOptions *options,
                                  struct SinewJob *job);

// Starts what `sinew check` does, on `files->input`. The job gives a report.
SinewStatus sinew_check_file_start(struct SinewContext context, const struct SinewFiles *files, struct SinewJob *job);

// Starts what `sinew preview` does. The job writes a PNG to `files->output`.
SinewStatus sinew_preview_file_start(struct SinewContext context,
                                     const struct SinewFiles *files,
                                     const struct SinewPreviewOptions *options,
                                     struct SinewJob *job);

// Returns `SINEW_STATUS_PENDING`, or how the job ended, without waiting. `progress` may be null; otherwise set its
// size.
SinewStatus sinew_job_poll(struct SinewJob job, struct SinewProgress *progress);

// Returns how the job ended, or `SINEW_STATUS_PENDING` if it has not within the time.
SinewStatus sinew_job_wait(struct SinewJob job, uint32_t milliseconds);

// Ends the job as `SINEW_STATUS_CANCELLED`, at once. One that has ended stays as it is, and one that has begun to write
// files ends when it next can. The context's next job starts once this one's threads have noticed.
SinewStatus sinew_job_cancel(struct SinewJob job);

// Frees the job and its result. One that has not finished is cancelled, without waiting for it to stop.
SinewStatus sinew_job_destroy(struct SinewJob job);

// Why the job failed, in one line. Empty if it has not.
SinewStatus sinew_job_get_message(struct SinewJob job, char *buffer, size_t capacity, size_t *length);

// Starts what `sinew rig` does with a folder. `files->input` and `files->output` are folders, and there is no preview.
//
// The job gives the folder's report. It succeeds even if some models fail: each of those is one of its warnings.
SinewStatus sinew_rig_folder_start(struct SinewContext context,
                                   const struct SinewFiles *files,
                                   const struct SinewRigOptions *options,
                                   const struct SinewFolderOptions *folder_options,
                                   struct SinewJob *job);

// Describes the result. Set `summary->size` first.
//
// This and the functions below return `SINEW_STATUS_PENDING` until the job ends, and its failure if it fails.
SinewStatus sinew_job_get_summary(struct SinewJob job, struct SinewSummary *summary);

// Copies the skeleton, parents first, to an array of `capacity` joints. Pass `sizeof *joints` as `joint_size`.
SinewStatus sinew_job_get_joints(struct SinewJob job, struct SinewJoint *joints, size_t capacity, size_t joint_size);

// Copies the weights to two arrays of `capacity` elements, which has to be at least `vertex_count * influences`.
// Each vertex's slots are heaviest first and sum to one. An unused slot has joint 0 and weight 0.
SinewStatus sinew_job_get_weights(struct SinewJob job, uint16_t *weight_joints, float *weights, size_t capacity);

// The report of a rig, skin, face, check or untangle job: the JSON that the command line's `--json` prints.
SinewStatus sinew_job_get_report(struct SinewJob job, char *buffer, size_t capacity, size_t *length);

// What the user should be told, as lines that each end with a line feed.
SinewStatus sinew_job_get_warnings(struct SinewJob job, char *buffer, size_t capacity, size_t *length);

// Why `SINEW_DEVICE_AUTO` ran a network on the CPU, in one line. It is empty if that did not happen.
SinewStatus sinew_job_get_fallback(struct SinewJob job, char *buffer, size_t capacity, size_t *length);

// Copies a preview as sRGB red, green and blue bytes, top row first: `3 * picture_width * picture_height` in all.
SinewStatus sinew_job_get_pixels(struct SinewJob job, uint8_t *pixels, size_t capacity);

// Copies a preview as a PNG file, and sets `*length` to its bytes. Pass no buffer to ask for that alone.
SinewStatus sinew_job_get_png(struct SinewJob job, uint8_t *buffer, size_t capacity, size_t *length);

// Maps joints that have roles to a humanoid's bones, and puts them in a T-pose: straight legs, level arms, and flat
// hands that face the floor. It fills `count` elements of `posed`. Pass `sizeof *posed` as `size`.
//
// `up` and `forward` are each a `SinewAxis`. Set both, or neither, which takes them from the joints. A skeleton that
// lacks one of the 15 bones that Unity requires is `SINEW_STATUS_INVALID_ARGUMENT`. The small library returns
// `SINEW_STATUS_UNSUPPORTED`.
SinewStatus sinew_humanoid_pose(struct SinewContext context,
                                const struct SinewJoint *joints,
                                size_t count,
                                uint32_t up,
                                uint32_t forward,
                                struct SinewHumanJoint *posed,
                                size_t size);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_face_options_default(struct SinewFaceOptions *options, size_t size);

// Starts to make ARKit's 52 shapes for a head or a whole character. The job gives shapes, landmarks, parts and a
// report. It ends as `SINEW_STATUS_INVALID_INPUT` if the mesh has no face.
SinewStatus sinew_face_start(struct SinewContext context,
                             const struct SinewMesh *mesh,
                             const struct SinewFaceOptions *options,
                             struct SinewJob *job);

// Starts what `sinew face` does, with the files' `input`, `output`, `preview` and `edits`. The job gives a report.
SinewStatus sinew_face_file_start(struct SinewContext context,
                                  const struct SinewFiles *files,
                                  const struct SinewFaceOptions *options,
                                  struct SinewJob *job);

// Starts to measure the closure, seal and piercing of the options' `morphs`. The job gives a report.
SinewStatus sinew_face_check_start(struct SinewContext context,
                                   const struct SinewMesh *mesh,
                                   const struct SinewFaceOptions *options,
                                   struct SinewJob *job);

// Starts to draw a `SinewFaceView`, with the title and size of `picture`, which may be null. The job gives a picture.
SinewStatus sinew_face_preview_start(struct SinewContext context,
                                     const struct SinewMesh *mesh,
                                     const struct SinewFaceOptions *options,
                                     uint32_t view,
                                     const struct SinewPreviewOptions *picture,
                                     struct SinewJob *job);

// Starts to read the bytes of a CSV file that Live Link Face saved, of up to 256 MiB. The job gives a take and
// warnings. If it fails, its message names the line.
SinewStatus sinew_capture_start(struct SinewContext context, const uint8_t *bytes, size_t length, struct SinewJob *job);

// Sets `*frame_count`, and copies the take to those of three arrays that are not null, each with room for `capacity`
// frames. A frame has its time, in rising seconds from 0; `SINEW_SHAPE_COUNT` weights from 0 to 1; and
// `SINEW_TURN_COUNT` turns, which are as the app recorded them and not in your space.
SinewStatus sinew_job_get_capture(struct SinewJob job,
                                  float *times,
                                  float *weights,
                                  float *turns,
                                  size_t capacity,
                                  size_t *frame_count);

// The name of one control of a `SinewFaceSet`. An index past its count is `SINEW_STATUS_INVALID_ARGUMENT`.
SinewStatus sinew_face_get_name(uint32_t set, size_t index, char *buffer, size_t capacity, size_t *length);

// Sets `*index` to the ARKit shape that a blendshape's name stands for, or to -1. It knows other spellings, such as
// "eyeBlink_L" and "blendShape1.EyeBlinkLeft", so a driver can bind to any mesh.
SinewStatus sinew_face_find_shape(const char *name, int32_t *index);

// Adds what a `SinewFaceSet`'s values ask for to `SINEW_SHAPE_COUNT` weights, and holds each between 0 and 1. `count`
// has to be the set's. A value that is not finite counts as 0. It neither allocates nor locks.
//
// Clear `shapes`, then call this once for each source, such as a tracker and lip sync. One value of 1 gives that
// control's row of the table.
SinewStatus sinew_face_mix(uint32_t set, const float *values, size_t count, float *shapes);

// Describes the result of `sinew_face_start`. Set `summary->size` first.
SinewStatus sinew_job_get_face_summary(struct SinewJob job, struct SinewFaceSummary *summary);

// Lists the shapes in an array of `capacity`. Pass `sizeof *shapes` as `shape_size`.
SinewStatus sinew_job_get_shapes(struct SinewJob job,
                                 struct SinewFaceShape *shapes,
                                 size_t capacity,
                                 size_t shape_size);

// Copies one shape's offsets as x, y and z, with those of its unit normals unless `normals` is null.
//
// With `vertices`, each array gets a row for each of the shape's `vertex_count`, in rising order. With null for
// `vertices`, they get a row for every vertex of the mesh, as Unity takes them. `capacity` counts rows.
SinewStatus sinew_job_get_shape_offsets(struct SinewJob job,
                                        size_t shape,
                                        uint32_t *vertices,
                                        float *positions,
                                        float *normals,
                                        size_t capacity);

// Lists the landmarks in an array of `capacity`. Pass `sizeof *landmarks` as `landmark_size`.
SinewStatus sinew_job_get_landmarks(struct SinewJob job,
                                    struct SinewLandmark *landmarks,
                                    size_t capacity,
                                    size_t landmark_size);

// Lists the head's parts in an array of `capacity`. Pass `sizeof *parts` as `part_size`.
SinewStatus sinew_job_get_face_parts(struct SinewJob job,
                                     struct SinewFacePart *parts,
                                     size_t capacity,
                                     size_t part_size);

// Copies, for each vertex of the mesh, the index of its part in that list.
SinewStatus sinew_job_get_vertex_parts(struct SinewJob job, uint8_t *parts, size_t capacity);

// Starts to make levels of detail. The job gives a report and a copy for each level, after one of the full mesh if
// the head is split off. The mesh's parts have to cover its triangles in order. `surface` may be null.
SinewStatus sinew_lods_start(struct SinewContext context,
                             const struct SinewMesh *mesh,
                             const struct SinewSurface *surface,
                             const struct SinewLodOptions *options,
                             struct SinewJob *job);

// Starts what `sinew lods` does, with the files' `input` and `output`. The job's report names each level's file.
SinewStatus sinew_lods_file_start(struct SinewContext context,
                                  const struct SinewFiles *files,
                                  const struct SinewLodOptions *options,
                                  struct SinewJob *job);

// Starts to give painted eyes lids and sealed lips a mouth, and to make the 52 shapes. The job gives one copy, whose
// shapes are the source's and the new ones, and all that `sinew_face_start` gives, for the copy's vertices.
//
// Shapes and normals come from `surface`, and not from the options. With no face it ends as
// `SINEW_STATUS_INVALID_INPUT`.
SinewStatus sinew_face_open_start(struct SinewContext context,
                                  const struct SinewMesh *mesh,
                                  const struct SinewSurface *surface,
                                  const struct SinewFaceOptions *options,
                                  struct SinewJob *job);

// Starts what `sinew face --open` does, as `sinew_face_file_start` does without it.
SinewStatus sinew_face_open_file_start(struct SinewContext context,
                                       const struct SinewFiles *files,
                                       const struct SinewFaceOptions *options,
                                       struct SinewJob *job);

// Starts to find out whether a head needs opening. The job's report says so under `sealed`, with the lines that would
// be cut and the landmarks that correct them.
SinewStatus sinew_face_find_sealed_start(struct SinewContext context,
                                         const struct SinewMesh *mesh,
                                         const struct SinewSurface *surface,
                                         const struct SinewFaceOptions *options,
                                         struct SinewJob *job);

// Describes one of the summary's `copy_count` copies. Set `copy->size` first.
SinewStatus sinew_job_get_copy(struct SinewJob job, size_t index, struct SinewCopy *copy);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_bake_options_default(struct SinewBakeOptions *options, size_t size);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_untangle_options_default(struct SinewUntangleOptions *options, size_t size);

// Starts to bake the limits, shapes, springs and twist of a mesh that has joints and weights. The job gives a blob,
// which is the same in any space.
SinewStatus sinew_bake_start(struct SinewContext context,
                             const struct SinewMesh *mesh,
                             const struct SinewBakeOptions *options,
                             struct SinewJob *job);

// Starts to take the self-collision out of the clips of a mesh that has joints and weights. The job gives the clips
// and a report.
SinewStatus sinew_untangle_start(struct SinewContext context,
                                 const struct SinewMesh *mesh,
                                 const struct SinewClip *clips,
                                 size_t clip_count,
                                 const struct SinewUntangleOptions *options,
                                 struct SinewJob *job);

// Copies a bake job's blob, and sets `*length` to its bytes. Pass no buffer to ask for that alone.
SinewStatus sinew_job_get_blob(struct SinewJob job, uint8_t *buffer, size_t capacity, size_t *length);

// Copies one of an untangle job's clips to an array of `capacity` transforms, laid out as it came. Whatever was not
// corrected is as it came, bit for bit.
SinewStatus sinew_job_get_clip(struct SinewJob job, size_t clip, struct SinewTransform *poses, size_t capacity);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_follow_options_default(struct SinewFollowOptions *options, size_t size);

// Starts to play clips of other skeletons on a mesh that has joints and weights. Each clip needs its `bones`, and a
// body plan that is the mesh's. The job gives new clips and a report.
SinewStatus sinew_retarget_start(struct SinewContext context,
                                 const struct SinewMesh *mesh,
                                 const struct SinewClip *clips,
                                 size_t clip_count,
                                 const struct SinewRetargetOptions *options,
                                 struct SinewJob *job);

// Starts to make a looping idle and gaits for a mesh that has joints and weights. The job gives new clips and a report.
SinewStatus sinew_gaits_start(struct SinewContext context,
                              const struct SinewMesh *mesh,
                              const struct SinewGaitOptions *options,
                              struct SinewJob *job);

// Starts to fit a mesh that has joints and weights to a video. The job gives one new clip and a report, whose camera is
// in glTF's axes and metres.
SinewStatus sinew_follow_start(struct SinewContext context,
                               const struct SinewMesh *mesh,
                               const struct SinewVideo *video,
                               const struct SinewFollowOptions *options,
                               struct SinewJob *job);

// Describes one of a job's new clips, of which the summary has the number. Set `clip->size` first. Its poses are of the
// mesh's joints, and what it points to stays valid until the job is destroyed.
SinewStatus sinew_job_get_new_clip(struct SinewJob job, size_t index, struct SinewClip *clip);

// Fills options with their defaults. Pass `sizeof *options`.
SinewStatus sinew_export_options_default(struct SinewExportOptions *options, size_t size);

// Starts what `sinew export` does. The job writes `files->output` as a VRM, an FBX or a plain GLB, by its extension,
// and gives a report. The other jobs on files write those formats too, with the default options
// unless a rig job's `steps` has others.
SinewStatus sinew_export_file_start(struct SinewContext context,
                                    const struct SinewFiles *files,
                                    const struct SinewExportOptions *options,
                                    struct SinewJob *job);

// Sets a spring's settings so that it swings as a VRM viewer does at 60 frames a second. Set its `size` and `span`
// first. They, `bone`, `neighbour` and `ignored_colliders` are kept.
SinewStatus sinew_spring_from_vrm(struct SinewContext context,
                                  const struct SinewVrmSpring *vrm,
                                  struct SinewSpring *spring);

// The reverse. Set `vrm->size` first. VRM has no setting for `shelter` or `cone`, and its springs always sag.
SinewStatus sinew_spring_to_vrm(struct SinewContext context,
                                const struct SinewSpring *spring,
                                struct SinewVrmSpring *vrm);

// Checks a blob from `sinew_job_get_blob` or `sinew bake`, and moves it to the context's space. You may then free the
// bytes. `options` may be null. On failure `*character` is null.
SinewStatus sinew_character_load(struct SinewContext context,
                                 const uint8_t *blob,
                                 size_t length,
                                 const struct SinewCharacterOptions *options,
                                 struct SinewCharacter *character);

// Frees the handle. Instances that exist go on working.
SinewStatus sinew_character_destroy(struct SinewCharacter character);

// Describes a character. Set `info->size` first.
SinewStatus sinew_character_get_info(struct SinewCharacter character, struct SinewCharacterInfo *info);

// Copies the bones to an array of `capacity`. As with each function below, `size` is `sizeof` one element.
SinewStatus sinew_character_get_bones(struct SinewCharacter character,
                                      struct SinewBone *bones,
                                      size_t capacity,
                                      size_t size);

// Copies the springs. To tune them, change the copy and load the blob again with it.
SinewStatus sinew_character_get_springs(struct SinewCharacter character,
                                        struct SinewSpring *springs,
                                        size_t capacity,
                                        size_t size);

// Copies the capsules that springs stay out of.
SinewStatus sinew_character_get_colliders(struct SinewCharacter character,
                                          struct SinewCapsule *colliders,
                                          size_t capacity,
                                          size_t size);

// Copies one or two capsules for each large bone. Together they stand for the body in a ragdoll.
SinewStatus sinew_character_get_capsules(struct SinewCharacter character,
                                         struct SinewCapsule *capsules,
                                         size_t capacity,
                                         size_t size);

// Copies the limits of the bones that a correction may turn.
SinewStatus sinew_character_get_limits(struct SinewCharacter character,
                                       struct SinewLimit *limits,
                                       size_t capacity,
                                       size_t size);

// Copies the hulls that `sinew_step` keeps apart.
SinewStatus sinew_character_get_hulls(struct SinewCharacter character,
                                      struct SinewHull *hulls,
                                      size_t capacity,
                                      size_t size);

// Copies x, y and z of each hull's points at rest, in its bone's space, to an array of `capacity` floats.
SinewStatus sinew_character_get_hull_points(struct SinewCharacter character, float *points, size_t capacity);

// Makes an instance, with all the memory that it will need. There may be 65,536. On failure `*instance` is null.
SinewStatus sinew_instance_create(struct SinewCharacter character, struct SinewInstance *instance);

// Frees an instance, once any step that another thread has begun on it has ended.
SinewStatus sinew_instance_destroy(struct SinewInstance instance);

// Forgets the last frame, as after a cut. The next step starts cold, which takes more work, with its springs settled.
SinewStatus sinew_instance_reset(struct SinewInstance instance);

// Runs a frame: it turns bones until the limbs are out of each other, sets the twist and helper bones, and swings the
// springs. It runs on the calling thread, and different instances may be stepped at the same time.
//
// On any failure the pose is untouched. `SINEW_STATUS_INVALID_ARGUMENT` means that a control's bone or pin is unknown.
SinewStatus sinew_step(struct SinewStep *step);

// Runs `count` steps in order, on the calling thread. One that fails does not stop the others, and the first failure
// is returned. To use several threads, give each a run of the array.
SinewStatus sinew_step_batch(struct SinewStep *steps, size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SINEW_H */
