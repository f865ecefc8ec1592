// Polling, cancelling, and shutting down in the middle of a job.
#include <pthread.h>
#include <sched.h>

#include "harness.h"

// A job may finish before a call that is meant to catch it running, so such tests try again.
#define ATTEMPTS 50

static void test_progress(SinewContext context, const SinewMesh *mesh) {
    SinewProgress progress = {sizeof progress};
    SinewStatus status;
    SinewJob job;
    float before = 0;
    MUST(sinew.rig_start(context, mesh, NULL, &job));
    while ((status = sinew.job_poll(job, &progress)) == SINEW_STATUS_PENDING) {
        CHECK(progress.fraction >= before && progress.fraction <= 1 &&
              memchr(progress.stage, 0, sizeof progress.stage));
        before = progress.fraction;
        sinew.job_wait(job, 1);
    }
    MUST(status);
    CHECK(progress.fraction == 1);
    // Too late to matter.
    MUST(sinew.job_cancel(job));
    MUST(sinew.job_wait(job, 0));
    MUST(sinew.job_destroy(job));
}

// Returns whether both a running job and one behind it were caught and cancelled.
static int cancels(SinewContext context, const SinewMesh *mesh) {
    SinewProgress progress = {sizeof progress};
    SinewSummary summary = {sizeof summary};
    SinewJob running, waiting;
    MUST(sinew.rig_start(context, mesh, NULL, &running));
    MUST(sinew.rig_start(context, mesh, NULL, &waiting));
    SinewStatus early = sinew.job_get_summary(waiting, &summary);
    MUST(sinew.job_cancel(waiting));
    SinewStatus at_once = sinew.job_poll(waiting, NULL);
    while (sinew.job_poll(running, &progress) == SINEW_STATUS_PENDING && !progress.stage[0]) sched_yield();
    MUST(sinew.job_cancel(running));
    SinewStatus ended = sinew.job_wait(running, SINEW_FOREVER);
    CHECK(ended == SINEW_STATUS_CANCELLED || ended == SINEW_STATUS_OK);
    CHECK(sinew.job_get_summary(running, &summary) == ended);
    MUST(sinew.job_destroy(running));
    MUST(sinew.job_destroy(waiting));
    return early == SINEW_STATUS_PENDING && at_once == SINEW_STATUS_CANCELLED && ended == SINEW_STATUS_CANCELLED;
}

static void *wait_for(void *job) {
    SinewStatus status = sinew.job_wait(*(SinewJob *)job, SINEW_FOREVER);
    CHECK(status == SINEW_STATUS_CANCELLED || status == SINEW_STATUS_INVALID_HANDLE || status == SINEW_STATUS_OK);
    return NULL;
}

// An editor reloads its scripts: jobs are running, queued and abandoned, and another thread waits for one.
static void test_shutdown(SinewContext context, const SinewMesh *mesh) {
    SinewJob jobs[3];
    pthread_t waiter;
    for (int i = 0; i < 3; i++) MUST(sinew.rig_start(context, mesh, NULL, &jobs[i]));
    CHECK(pthread_create(&waiter, NULL, wait_for, &jobs[2]) == 0);
    MUST(sinew.job_destroy(jobs[0]));
    sinew.job_wait(jobs[1], 1);
    MUST(sinew.context_destroy(context));
    CHECK(pthread_join(waiter, NULL) == 0);
    for (int i = 0; i < 3; i++) EXPECT(INVALID_HANDLE, sinew.job_poll(jobs[i], NULL));
}

void test_job_control(void) {
    SinewContext context = open_context(&GLTF, 0);
    SinewMesh mesh = make_figure(&GLTF, 0.03f);
    int attempt = 0;
    while (!cancels(context, &mesh)) CHECK(++attempt < ATTEMPTS);
    test_progress(context, &mesh);
    test_shutdown(context, &mesh);
    free_figure(&mesh);
}
