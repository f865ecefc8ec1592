// Jobs from file to file.
#include "harness.h"

static void write_obj(const char *path, const SinewMesh *mesh) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    for (const float *p = mesh->positions; p < mesh->positions + 3 * mesh->vertex_count; p += 3)
        fprintf(file, "v %f %f %f\n", p[0], p[1], p[2]);
    for (const uint32_t *i = mesh->indices; i < mesh->indices + 3 * mesh->triangle_count; i += 3)
        fprintf(file, "f %u %u %u\n", i[0] + 1, i[1] + 1, i[2] + 1);
    fprintf(file, "mtllib absent.mtl\n");
    fclose(file);
}

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#undef small

// Paths are UTF-8, which fopen does not take on Windows.
static FILE *open_to_read(const char *path) {
    wchar_t wide[MAX_PATH];
    return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH) ? _wfopen(wide, L"rb") : NULL;
}
#else
static FILE *open_to_read(const char *path) { return fopen(path, "rb"); }
#endif

static int starts_with(const char *path, const char *signature) {
    char start[4] = {0};
    FILE *file = open_to_read(path);
    if (!file) return 0;
    size_t count = fread(start, 1, sizeof start, file);
    fclose(file);
    return count == sizeof start && !memcmp(start, signature, sizeof start);
}

void test_files(void) {
    // The context's space does not apply to files.
    SinewContext context = open_context(&UNREAL, 2);
    SinewMesh mesh = make_figure(&GLTF, 0.03f);
    SinewSummary summary = {sizeof summary};
    SinewPreviewOptions small;
    SinewJob job;
    char text[4000];
    write_obj("figure.obj", &mesh);

    SinewFiles files = {sizeof files, "figure.obj", "rigged-\xc3\xa9.glb"};
    MUST(sinew.rig_file_start(context, &files, NULL, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_summary(job, &summary));
    MUST(sinew.job_get_warnings(job, text, sizeof text, NULL));
    CHECK(summary.humanoid && summary.up == SINEW_AXIS_POSITIVE_Y && summary.vertex_count == mesh.vertex_count);
    CHECK(summary.warning_count > 0 && strstr(text, "absent.mtl") && starts_with(files.output, "glTF"));

    files.input = files.output, files.output = "again.glb";
    MUST(sinew.rig_file_start(context, &files, NULL, &job));
    EXPECT(ALREADY_RIGGED, sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_message(job, text, sizeof text, NULL));
    CHECK(strstr(text, files.input) && !starts_with(files.output, "glTF"));
    EXPECT(ALREADY_RIGGED, sinew.job_get_summary(job, &summary));

    files.weights_from_file = files.input, files.input = "figure.obj";
    EXPECT(INVALID_ARGUMENT, sinew.rig_file_start(context, &files, NULL, &job));
    MUST(sinew.skin_file_start(context, &files, NULL, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));

    SinewFiles result = {sizeof result, "again.glb"};
    MUST(sinew.check_file_start(context, &result, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    EXPECT(BUFFER_TOO_SMALL, sinew.job_get_report(job, text, 30, NULL));
    CHECK(strlen(text) == 29 && strstr(text, "\"version\""));

    MUST(sinew.preview_options_default(&small, sizeof small));
    small.tile_size = 128;
    EXPECT(NULL_POINTER, sinew.preview_file_start(context, &result, &small, &job));
    result.output = "sheet.png";
    MUST(sinew.preview_file_start(context, &result, &small, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(starts_with("sheet.png", "\x89PNG"));

    SinewExportOptions avatar;
    MUST(sinew.export_options_default(&avatar, sizeof avatar));
    result.output = "figure.vrm", avatar.meta = "{\"author\": \"Ada\"}";
    EXPECT(INVALID_ARGUMENT, sinew.export_file_start(context, &result, &avatar, &job));
    avatar.meta = "{\"authors\": [\"Ada\"]}", avatar.vrm_version = SINEW_VRM_VERSION_ZERO;
    MUST(sinew.export_file_start(context, &result, &avatar, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    MUST(sinew.job_get_report(job, text, sizeof text, NULL));
    CHECK(strstr(text, "\"0.x\"") && !strstr(text, "--author") && starts_with("figure.vrm", "glTF"));
    result.output = "figure.fbx";
    MUST(sinew.export_file_start(context, &result, NULL, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(starts_with("figure.fbx", "Kayd"));

    SinewFiles missing = {sizeof missing, "absent.glb"};
    MUST(sinew.check_file_start(context, &missing, &job));
    EXPECT(IO, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(context_says(context, "absent.glb"));
    MUST(sinew.context_destroy(context));
    free_figure(&mesh);
}
