// The shortest whole use of the C API: rigs a box, and prints its joints.
#include <stdio.h>
#include <stdlib.h>

#include "sinew.h"

static const float POSITIONS[] = {-1, 0, -8, 1, 0, -8, -1, 2, -8, 1, 2, -8, -1, 0, 8, 1, 0, 8, -1, 2, 8, 1, 2, 8};
static const uint32_t INDICES[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                   2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};

static SinewStatus print_rig(SinewContext context) {
    SinewMesh mesh = {sizeof mesh};
    mesh.positions = POSITIONS;
    mesh.vertex_count = 8;
    mesh.indices = INDICES;
    mesh.triangle_count = 12;

    SinewJob job;
    SinewStatus status = sinew_rig_start(context, &mesh, NULL, &job);
    if (status != SINEW_STATUS_OK) return status;
    SinewProgress progress = {sizeof progress};
    while (sinew_job_wait(job, 100) == SINEW_STATUS_PENDING) {
        sinew_job_poll(job, &progress);
        printf("%3.0f%% %s\n", 100 * progress.fraction, progress.stage);
    }

    SinewSummary summary = {sizeof summary};
    status = sinew_job_get_summary(job, &summary);
    if (status != SINEW_STATUS_OK) return status;
    SinewJoint *joints = malloc(summary.joint_count * sizeof *joints);
    status = sinew_job_get_joints(job, joints, summary.joint_count, sizeof *joints);
    for (size_t i = 0; status == SINEW_STATUS_OK && i < summary.joint_count; i++)
        printf("%s, under %d\n", joints[i].name, joints[i].parent);
    free(joints);
    return status;
}

int main(void) {
    SinewContext context;
    if (sinew_context_create(NULL, &context) != SINEW_STATUS_OK) return EXIT_FAILURE;
    SinewStatus status = print_rig(context);
    if (status != SINEW_STATUS_OK) {
        char message[256];
        sinew_context_get_message(context, message, sizeof message, NULL);
        fprintf(stderr, "%s\n", message);
    }
    // This destroys the job too.
    sinew_context_destroy(context);
    return status == SINEW_STATUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
