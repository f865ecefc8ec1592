// A job on a folder.
#include <sys/stat.h>

#include "harness.h"

#ifdef _WIN32
#include <direct.h>
#define mkdir(path, mode) _mkdir(path)
#endif

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect_report(SinewContext context, const SinewFolderOptions *options, const char *words) {
    const SinewFiles files = {sizeof files, "assets", "rigged"};
    SinewRigOptions rig;
    SinewJob job;
    char text[8000];
    MUST(sinew.rig_options_default(&rig, sizeof rig));
    rig.method = SINEW_METHOD_GEOMETRIC;
    MUST(sinew.rig_folder_start(context, &files, &rig, options, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_report(job, text, sizeof text, NULL));
    CHECK(strstr(text, words) && strstr(text, "\"failed\": 1") && strstr(text, "\"bar.glb\""));
    MUST(sinew.job_get_warnings(job, text, sizeof text, NULL));
    CHECK(strstr(text, "empty.fbx: ") == text);
}

static void test_steps(SinewContext context) {
    const SinewFiles files = {sizeof files, "assets", "moving"};
    const SinewFolderOptions folder = {sizeof folder, 0, SINEW_MODEL_FORMAT_FBX};
    const SinewLevel level = {sizeof level, 1000};
    const SinewLodOptions lods = {sizeof lods, &level, 1};
    const SinewGaitOptions gaits = {sizeof gaits};
    SinewRigSteps steps = {sizeof steps, NULL, &gaits, &lods};
    SinewExportOptions vrm;
    SinewRigOptions rig;
    SinewJob job;
    char text[8000];
    MUST(sinew.rig_options_default(&rig, sizeof rig));
    rig.method = SINEW_METHOD_GEOMETRIC, rig.steps = &steps;
    MUST(sinew.rig_folder_start(context, &files, &rig, &folder, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_report(job, text, sizeof text, NULL));
    CHECK(strstr(text, "\"bar.fbx\"") && strstr(text, "\"bar_LOD1.fbx\""));

    MUST(sinew.export_options_default(&vrm, sizeof vrm));
    vrm.height = 1.5f, steps.vrm = &vrm;
    MUST(sinew.rig_folder_start(context, &files, &rig, &folder, &job));
    EXPECT(INVALID_ARGUMENT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(context_says(context, "options for a VRM"));
}

void test_folder(void) {
    SinewContext context = open_context(&UNREAL, 2);
    SinewFolderOptions options = {sizeof options, 1 << 20, SINEW_MODEL_FORMAT_GLB, 1};
    SinewFiles files = {sizeof files, "assets", "assets"};
    SinewJob job;
    mkdir("assets", 0777);
    put("assets/empty.fbx", "");
    put("assets/bar.obj", "v -1 0 -12\nv 1 0 -12\nv -1 2 -12\nv 1 2 -12\nv -1 0 12\nv 1 0 12\nv -1 2 12\nv 1 2 12\n"
                          "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n");
    expect_report(context, &options, "\"rigged\": 1");
    expect_report(context, NULL, "\"up_to_date\": 1");
    test_steps(context);

    MUST(sinew.rig_folder_start(context, &files, NULL, NULL, &job));
    EXPECT(INVALID_ARGUMENT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(context_says(context, "never overwritten"));
    EXPECT(NULL_POINTER, sinew.rig_folder_start(context, NULL, NULL, NULL, &job));
    options.format = 99;
    EXPECT(INVALID_ARGUMENT, sinew.rig_folder_start(context, &files, NULL, &options, &job));
    options.size = 0;
    EXPECT(BAD_STRUCT_SIZE, sinew.rig_folder_start(context, &files, NULL, &options, &job));
    MUST(sinew.context_destroy(context));
}
