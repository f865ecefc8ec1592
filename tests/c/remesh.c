// The jobs that change a mesh, on a sealed bust whose face is only painted on.
#include "harness.h"

#define COLUMNS 48
#define ROWS 56
#define VERTICES ((COLUMNS + 1) * (ROWS + 1))
#define TRIANGLES (2 * COLUMNS * (ROWS - 1))
#define SIDE 512
#define TURN 6.2831853f

// In glTF's space. The features are as the front shows them, and the eye is the left one.
static const float CROWN = 1.72f, NECK = 1.47f, BASE = 1.2f;
static const float EYE[2] = {0.032f, 1.62f}, EYE_RADII[2] = {0.015f, 0.007f}, MOUTH_CORNER[2] = {0.024f, 1.552f};

static float positions[VERTICES][3], normals[VERTICES][3], uvs[VERTICES][2], weights[VERTICES][2];
static uint16_t weight_joints[VERTICES][2];
static uint32_t indices[TRIANGLES][3];
static uint8_t pixels[SIDE][SIDE][3];

static float bulge(float y, float centre, float half_height, float radius) {
    float along = (y - centre) / half_height;
    return radius * sqrtf(fmaxf(0, 1 - along * along));
}

// A head, a neck and a chest, turned on a lathe. u goes round from the back, and v down from the crown.
static void on_bust(float u, float v, float at[3]) {
    float y = CROWN + (BASE - CROWN) * v, angle = TURN * (u - 0.5f);
    float radius = fmaxf(bulge(y, 1.6f, 0.12f, 0.09f), bulge(y, 1.32f, 0.12f, 0.13f));
    if (y > 1.32f && y < 1.6f) radius = fmaxf(radius, 0.045f);
    if (v <= 0 || v >= 1) radius = 0;
    at[0] = u >= 1 || u <= 0 ? 0 : radius * sinf(angle), at[1] = y, at[2] = radius * cosf(angle);
}

static void paint(void) {
    static const uint8_t skin[3] = {224, 172, 140}, white[3] = {245, 245, 240}, iris[3] = {40, 30, 25};
    static const uint8_t lip[3] = {190, 100, 100}, line[3] = {70, 20, 25};
    for (int texel = 0; texel < SIDE * SIDE; texel++) {
        float at[3];
        on_bust((texel % SIDE + 0.5f) / SIDE, (texel / SIDE + 0.5f) / SIDE, at);
        float x = fabsf(at[0]) - EYE[0], y = at[1] - EYE[1], over_mouth = at[1] - MOUTH_CORNER[1];
        const uint8_t *colour = skin;
        if (hypotf(x / EYE_RADII[0], y / EYE_RADII[1]) < 1) colour = hypotf(x, y) < 0.006f ? iris : white;
        if (hypotf(at[0] / MOUTH_CORNER[0], over_mouth / 0.007f) < 1) colour = fabsf(over_mouth) < 0.0012f ? line : lip;
        memcpy(pixels[texel / SIDE][texel % SIDE], at[2] > 0 ? colour : skin, 3);
    }
}

typedef struct {
    SinewJoint joints[3];
    SinewMaterial material;
    SinewMesh mesh;
    SinewSurface surface;
} Bust;

// It overwrites the arrays of the one before.
static void make_bust(const Space *space, Bust *bust) {
    uint32_t(*triangle)[3] = indices, turned = space->handedness == SINEW_HANDEDNESS_LEFT;
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++) {
        uint32_t row = vertex / (COLUMNS + 1), column = vertex % (COLUMNS + 1), below = vertex + COLUMNS + 1;
        float u = (float)column / COLUMNS, v = (float)row / ROWS, at[3], over[3], under[3];
        on_bust(u, v, at), on_bust(0.5f, fmaxf(v - 0.01f, 0), over), on_bust(0.5f, fminf(v + 0.01f, 1), under);
        float out = over[1] - under[1], up = under[2] - over[2], unit = hypotf(out, up) * space->units_per_metre;
        float normal[3] = {out * sinf(TURN * (u - 0.5f)) / unit, up / unit, out * cosf(TURN * (u - 0.5f)) / unit};
        to_space(space, at, positions[vertex]), to_space(space, normal, normals[vertex]);
        uvs[vertex][0] = u, uvs[vertex][1] = v;
        weight_joints[vertex][0] = 2, weight_joints[vertex][1] = 0;
        weights[vertex][0] = fminf(1, fmaxf(0, 0.5f + (at[1] - NECK) / 0.06f));
        weights[vertex][1] = 1 - weights[vertex][0];
        if (row == ROWS || column == COLUMNS) continue;
        const uint32_t quad[2][3] = {{vertex, below, vertex + 1}, {vertex + 1, below, below + 1}};
        for (int half = row == 0; half < 1 + (row < ROWS - 1); half++, triangle++) {
            (*triangle)[0] = quad[half][0];
            (*triangle)[1 + turned] = quad[half][1], (*triangle)[2 - turned] = quad[half][2];
        }
    }
    memset(bust, 0, sizeof *bust);
    for (int joint = 0; joint < 3; joint++) {
        const char *const roles[] = {"hips", "neck", "head"};
        const float at[3][3] = {{0, 1.3f, 0}, {0, 1.44f, 0}, {0, 1.52f, 0}};
        SinewJoint *own = &bust->joints[joint];
        own->size = sizeof *own, own->name = own->role = roles[joint], own->parent = joint - 1;
        to_space(space, at[joint], own->position);
    }
    bust->material = (SinewMaterial){sizeof(SinewMaterial), pixels[0][0], SIDE, SIDE, 3, {1, 1, 1}};
    bust->surface = (SinewSurface){sizeof(SinewSurface), normals[0], uvs[0], .materials = &bust->material};
    bust->mesh = (SinewMesh){sizeof(SinewMesh), positions[0], 0, VERTICES, indices[0], TRIANGLES};
    bust->mesh.joints = bust->joints, bust->mesh.joint_count = 3;
    bust->mesh.influences = 2, bust->mesh.weight_joints = weight_joints[0], bust->mesh.weights = weights[0];
}

static SinewCopy copy_of(SinewJob job, size_t index) {
    SinewCopy copy = {sizeof copy};
    MUST(sinew.job_get_copy(job, index, &copy));
    return copy;
}

static size_t copy_count(SinewJob job) {
    SinewSummary summary = {sizeof summary};
    MUST(sinew.job_get_summary(job, &summary));
    return summary.copy_count;
}

static int job_says(SinewJob job, const char *words) {
    char message[400];
    MUST(sinew.job_get_message(job, message, sizeof message, NULL));
    return strstr(message, words) != NULL;
}

// Whether the first value of that key in a job's report starts so.
static int reports(SinewJob job, const char *key, const char *value) {
    size_t length;
    MUST(sinew.job_get_report(job, NULL, 0, &length));
    char *text = malloc(length + 1);
    MUST(sinew.job_get_report(job, text, length + 1, NULL));
    const char *at = strstr(text, key);
    if (at) at += strlen(key), at += strspn(at, "\": ");
    int found = at && !strncmp(at, value, strlen(value));
    free(text);
    return found;
}

static const SinewMorph *morph_named(const SinewCopy *copy, const char *name) {
    for (size_t morph = 0; morph < copy->surface->morph_count; morph++)
        if (!strcmp(copy->surface->morphs[morph].name, name)) return &copy->surface->morphs[morph];
    fail(__FILE__, __LINE__, name);
    return NULL;
}

// How far a shape moves a vertex down at most, in metres, and where that vertex is.
static float furthest_down(const Space *space, const SinewCopy *copy, const char *name, float where[3]) {
    const SinewMorph *morph = morph_named(copy, name);
    float most = 0, offset[3];
    for (size_t row = 0; row < morph->count; row++) {
        from_space(space, morph->offsets + 3 * row, offset);
        if (-offset[1] <= most) continue;
        most = -offset[1];
        from_space(space, copy->mesh->positions + 3 * morph->vertices[row], where);
    }
    return most;
}

static void check_face_moves(const Space *space, const SinewCopy *copy) {
    float at[3];
    CHECK(furthest_down(space, copy, "eyeBlinkLeft", at) > EYE_RADII[1]);
    CHECK(hypotf(at[0] - EYE[0], at[1] - EYE[1]) < 1.5f * EYE_RADII[0] && at[2] > 0);
    CHECK(furthest_down(space, copy, "jawOpen", at) > 0.008f && at[1] < MOUTH_CORNER[1] + 0.005f);
}

static float blend(const SinewOrigin *origin, const float *rows, int width, int column) {
    float sum = 0;
    for (int at = 0; at < 3; at++) sum += origin->shares[at] * rows[origin->vertices[at] * width + column];
    return sum;
}

// What the header promises of every copy.
static void check_copy(const Space *space, const SinewCopy *copy, const SinewMesh *source, const float *source_uvs) {
    const SinewMesh *mesh = copy->mesh;
    size_t vertex = 0, triangle = 0, outward = 0;
    CHECK(mesh->joint_count == 3 && distance(mesh->joints[2].position, source->joints[2].position) < 1e-3f);
    for (size_t part = 0; part < mesh->part_count; part++) {
        const SinewPart *own = &mesh->parts[part];
        CHECK(own->first_vertex == vertex && own->first_triangle == triangle);
        CHECK(copy->parts[part].part < (source->part_count ? source->part_count : 1));
        for (; triangle < own->first_triangle + own->triangle_count; triangle++) {
            const uint32_t *corners = mesh->indices + 3 * triangle;
            const float *a = mesh->positions + 3 * corners[0], *b = mesh->positions + 3 * corners[1];
            const float *c = mesh->positions + 3 * corners[2];
            float facing = 0;
            for (int i = 0, j = 1, k = 2; i < 3; i++, j = (j + 1) % 3, k = (k + 1) % 3) {
                CHECK(corners[i] >= vertex && corners[i] < vertex + own->vertex_count);
                facing += copy->surface->normals[3 * corners[0] + i] *
                          ((b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]));
            }
            outward += facing > 0;
        }
        for (; vertex < own->first_vertex + own->vertex_count; vertex++) {
            const SinewOrigin *place = &copy->places[vertex], *look = &copy->looks[vertex];
            float shares = place->shares[0] + place->shares[1] + place->shares[2], sum = 0, from[3];
            for (size_t slot = 0; slot < mesh->influences; slot++)
                sum += mesh->weights[vertex * mesh->influences + slot];
            CHECK(fabsf(sum - 1) < 1e-4f && (shares == 0 || fabsf(shares - 1) < 1e-4f));
            for (int i = 0; i < 3; i++) {
                CHECK(place->vertices[i] < source->vertex_count && look->vertices[i] < source->vertex_count);
                from[i] = blend(place, source->positions, 3, i);
            }
            if (copy->parts[part].new_material) continue;
            CHECK(shares > 0 && distance(from, mesh->positions + 3 * vertex) < 0.03f * space->units_per_metre);
            for (int i = 0; i < 2; i++)
                CHECK(fabsf(blend(look, source_uvs, 2, i) - copy->surface->uvs[2 * vertex + i]) < 1e-5f);
        }
    }
    CHECK(vertex == mesh->vertex_count && triangle == mesh->triangle_count && outward > 0.9f * triangle);
}

static int is_head(const SinewCopy *copy, size_t vertex) {
    size_t part = 0;
    while (vertex >= copy->mesh->parts[part].first_vertex + copy->mesh->parts[part].vertex_count) part++;
    return copy->parts[part].head != 0;
}

// An edge by where its ends are, whichever vertices those are.
typedef struct {
    float from[3], to[3];
    uint32_t from_vertex, to_vertex;
} Edge;

static Edge edge_of(const SinewMesh *mesh, uint32_t from, uint32_t to) {
    Edge edge = {.from_vertex = from, .to_vertex = to};
    memcpy(edge.from, mesh->positions + 3 * from, sizeof edge.from);
    memcpy(edge.to, mesh->positions + 3 * to, sizeof edge.to);
    return edge;
}

static int compare_edges(const void *a, const void *b) { return memcmp(a, b, 6 * sizeof(float)); }

// No shape moves the body or the border, and the head takes up each edge at which the body ends.
static void check_split(const Space *space, const SinewCopy *copy) {
    const SinewMesh *mesh = copy->mesh;
    const size_t count = 3 * mesh->triangle_count, slots = mesh->influences;
    char *moves = calloc(mesh->vertex_count, 1);
    Edge *edges = malloc(count * sizeof *edges);
    size_t border = 0;
    for (size_t morph = 0; morph < copy->surface->morph_count; morph++) {
        const SinewMorph *own = &copy->surface->morphs[morph];
        for (size_t row = 0; row < own->count; row++) moves[own->vertices[row]] = 1;
    }
    for (size_t at = 0; at < count; at++)
        edges[at] = edge_of(mesh, mesh->indices[at], mesh->indices[at - at % 3 + (at + 1) % 3]);
    qsort(edges, count, sizeof *edges, compare_edges);
    for (const Edge *edge = edges; edge < edges + count; edge++) {
        const uint32_t own = edge->to_vertex;
        float metres[3];
        from_space(space, edge->to, metres);
        CHECK(is_head(copy, own) ? metres[1] > 1.25f : metres[1] < NECK + 0.03f && !moves[own]);
        if (is_head(copy, own)) continue;
        const Edge back = edge_of(mesh, own, edge->from_vertex);
        const Edge *across = bsearch(&back, edges, count, sizeof *edges, compare_edges);
        CHECK(across);
        const uint32_t twin = across->from_vertex;
        if (!is_head(copy, twin)) continue;
        CHECK(!moves[twin] && distance(copy->surface->normals + 3 * own, copy->surface->normals + 3 * twin) < 1e-5f);
        CHECK(!memcmp(mesh->weights + slots * own, mesh->weights + slots * twin, slots * sizeof(float)));
        CHECK(!memcmp(mesh->weight_joints + slots * own, mesh->weight_joints + slots * twin, slots * sizeof(uint16_t)));
        border++;
    }
    CHECK(border >= 3);
    free(moves), free(edges);
}

// The eyes' texture has the white and the iris where their vertices say, in a mirrored space too.
static void check_materials(const Space *space, const SinewCopy *copy) {
    int plain = 0, white = 0, dark = 0;
    for (size_t part = 0; part < copy->mesh->part_count; part++) {
        const SinewMaterial *material = &copy->surface->materials[part];
        const SinewPart *own = &copy->mesh->parts[part];
        if (!copy->parts[part].new_material) {
            CHECK(!material->pixels && material->colour[1] == 1);
            continue;
        }
        CHECK(*own->material && material->roughness > 0 && material->roughness <= 1);
        plain += !material->pixels;
        for (size_t vertex = own->first_vertex; material->pixels && vertex < own->first_vertex + own->vertex_count;
             vertex++) {
            const float *uv = copy->surface->uvs + 2 * vertex;
            size_t column = uv[0] * (material->width - 1), row = uv[1] * (material->height - 1);
            CHECK(material->channels == 4 && column < material->width && row < material->height);
            const uint8_t *texel = material->pixels + 4 * (row * material->width + column);
            float at[3];
            from_space(space, copy->mesh->positions + 3 * vertex, at);
            float x = fabsf(fabsf(at[0]) - EYE[0]), y = fabsf(at[1] - EYE[1]);
            if (hypotf(x, y) < 0.004f) CHECK(texel[2] < 90 && texel[3] == 255), dark++;
            if (x > 0.008f && x < 0.012f && y < 0.003f) CHECK(texel[2] > 190), white++;
        }
    }
    CHECK(plain >= 2 && white > 0 && dark > 0);
}

static void test_open_then_levels(const Space *space) {
    static const uint32_t crown[1] = {3 * (COLUMNS + 1) + COLUMNS / 2};
    SinewContext context = open_context(space, 2);
    SinewFaceOptions options;
    SinewJob job, opening;
    Bust bust;
    make_bust(space, &bust);

    // The pin widens the mouth, and the source has a shape of its own.
    float corner[3] = {MOUTH_CORNER[0] + 0.005f, MOUTH_CORNER[1], 0.0772f}, pin[3], horn[3], at[3];
    char edits[200];
    to_space(space, corner, pin), to_space(space, (float[3]){0, -0.02f, 0}, horn);
    snprintf(edits, sizeof edits,
             "{\"version\":1,\"face\":{\"pins\":[{\"landmark\":\"mouth_left\",\"position\":[%g,%g,%g]}]}}", pin[0],
             pin[1], pin[2]);
    SinewMorph dent = {sizeof dent, "dent", horn, 1, crown};
    bust.surface.morphs = &dent, bust.surface.morph_count = 1;
    MUST(sinew.face_options_default(&options, sizeof options));
    options.edits = edits;
    MUST(sinew.face_open_start(context, &bust.mesh, &bust.surface, &options, &opening));
    MUST(sinew.job_wait(opening, SINEW_FOREVER));
    SinewCopy open = copy_of(opening, 0);
    CHECK(copy_count(opening) == 1 && open.level == 0 && open.mesh->triangle_count > TRIANGLES);
    CHECK(open.surface->morph_count == 1 + SINEW_SHAPE_COUNT && !strcmp(open.surface->morphs[0].name, "dent"));
    CHECK(fabsf(furthest_down(space, &open, "dent", at) - 0.02f) < 1e-5f);
    check_copy(space, &open, &bust.mesh, uvs[0]);
    check_materials(space, &open);
    check_face_moves(space, &open);
    SinewLandmark marks[64];
    SinewFaceSummary summary = {sizeof summary};
    size_t mark = 0;
    MUST(sinew.job_get_face_summary(opening, &summary));
    MUST(sinew.job_get_landmarks(opening, marks, 64, sizeof *marks));
    while (mark < summary.landmark_count && strcmp(marks[mark].name, "mouth_left")) mark++;
    CHECK(mark < summary.landmark_count && distance(marks[mark].position, pin) < 0.002f * space->units_per_metre);

    const SinewLevel levels[2] = {{sizeof *levels, 4000}, {sizeof *levels, 1500, 1}};
    const SinewLodOptions wanted = {sizeof wanted, levels, 2, 1};
    MUST(sinew.lods_start(context, open.mesh, open.surface, &wanted, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(copy_count(job) == 3);
    for (size_t level = 0; level < 3; level++) {
        SinewCopy copy = copy_of(job, level);
        size_t most = level ? levels[level - 1].triangle_count : open.mesh->triangle_count;
        CHECK(copy.level == level && copy.mesh->triangle_count <= most && copy.mesh->triangle_count > 0.8f * most);
        CHECK(copy.mesh->influences == (level < 2 ? 2 : 1) && copy.surface->morph_count == open.surface->morph_count);
        check_copy(space, &copy, open.mesh, open.surface->uvs);
        check_split(space, &copy);
        check_face_moves(space, &copy);
    }
    // A level needs nothing of the job that its source came from.
    MUST(sinew.job_destroy(opening));
    SinewCopy last = copy_of(job, 2);
    CHECK(morph_named(&last, "jawOpen")->count > 0 && !strcmp(last.mesh->joints[2].name, "head"));
    MUST(sinew.context_destroy(context));
}

static void test_sealed(void) {
    SinewContext context = open_context(&UNREAL, 2);
    SinewJob job;
    Bust bust;
    make_bust(&UNREAL, &bust);
    MUST(sinew.face_find_sealed_start(context, &bust.mesh, &bust.surface, NULL, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(reports(job, "\"eyes", "true") && reports(job, "\"mouth\"", "true") && copy_count(job) == 0);
    MUST(sinew.context_destroy(context));
}

static long size_of_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return -1;
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    fclose(file);
    return size;
}

// As an OBJ with its material and a TGA. Both count v from the bottom.
static void write_bust(void) {
    const uint8_t header[18] = {[2] = 2, [12] = SIDE % 256, SIDE / 256, SIDE % 256, SIDE / 256, 24};
    FILE *obj = fopen("bust.obj", "w"), *mtl = fopen("bust.mtl", "w"), *tga = fopen("bust.tga", "wb");
    CHECK(obj && mtl && tga);
    fprintf(mtl, "newmtl skin\nKd 1 1 1\nmap_Kd bust.tga\n");
    fprintf(obj, "mtllib bust.mtl\nusemtl skin\n");
    for (int at = 0; at < VERTICES; at++)
        fprintf(obj, "v %f %f %f\nvt %f %f\n", positions[at][0], positions[at][1], positions[at][2], uvs[at][0],
                uvs[at][1]);
    for (int at = 0; at < 3 * TRIANGLES; at++) {
        unsigned vertex = indices[at / 3][at % 3] + 1;
        fprintf(obj, "%s %u/%u%s", at % 3 ? "" : "f", vertex, vertex, at % 3 == 2 ? "\n" : "");
    }
    fwrite(header, 1, sizeof header, tga);
    for (int at = 0; at < 3 * SIDE * SIDE; at++) fputc(pixels[at / 3 / SIDE][at / 3 % SIDE][2 - at % 3], tga);
    fclose(obj), fclose(mtl), fclose(tga);
}

static void test_remesh_files(void) {
    // The context's space does not apply to files.
    SinewContext context = open_context(&UNREAL, 2);
    SinewJob job;
    Bust bust;
    make_bust(&GLTF, &bust);
    write_bust();
    SinewFiles files = {sizeof files, "bust.obj", "open.glb"};
    MUST(sinew.face_open_file_start(context, &files, NULL, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(reports(job, "\"opened", "{") && size_of_file("open.glb") > 0);

    SinewLevel levels[2] = {{sizeof *levels, 3000}, {sizeof *levels, 1000}};
    SinewLodOptions options = {sizeof options, levels, 2};
    files.input = "open.glb", files.output = "light.glb";
    MUST(sinew.lods_file_start(context, &files, &options, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    CHECK(reports(job, "\"file", "light_LOD1.glb") && size_of_file("light_LOD2.glb") > 0);
    CHECK(size_of_file("light.glb") > size_of_file("light_LOD1.glb"));
    CHECK(size_of_file("light_LOD1.glb") > size_of_file("light_LOD2.glb"));

    // The first level would do.
    levels[1].triangle_count = 1, files.output = "tiny.glb";
    MUST(sinew.lods_file_start(context, &files, &options, &job));
    EXPECT(INVALID_ARGUMENT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(job_says(job, "too small") && size_of_file("tiny.glb") < 0 && size_of_file("tiny_LOD1.glb") < 0);

    files.output = NULL;
    EXPECT(NULL_POINTER, sinew.lods_file_start(context, &files, &options, &job));
    EXPECT(NULL_POINTER, sinew.face_open_file_start(context, NULL, NULL, &job));
    MUST(sinew.context_destroy(context));
}

static void test_remesh_misuse(void) {
    SinewContext context = open_context(&UNREAL, 2);
    SinewLevel levels[8] = {{sizeof *levels, 1000}, {sizeof *levels, 1000}};
    SinewLodOptions options = {sizeof options, levels, 1};
    SinewCopy copy = {sizeof copy};
    SinewFaceOptions face;
    SinewJob job;
    Bust bust;
    make_bust(&UNREAL, &bust);
    const SinewMesh *mesh = &bust.mesh;
#define LEVELS sinew.lods_start(context, mesh, &bust.surface, &options, &job)
#define OPEN sinew.face_open_start(context, mesh, &bust.surface, &face, &job)
// With one field changed, the call gives that status and no job.
#define REFUSED(status, call, field, value) \
    do {                                    \
        __typeof__(field) before = field;   \
        field = value;                      \
        EXPECT(status, call);               \
        CHECK(job.id == 0);                 \
        field = before;                     \
    } while (0)
    MUST(sinew.face_options_default(&face, sizeof face));
    EXPECT(NULL_POINTER, sinew.lods_start(context, mesh, NULL, NULL, &job));
    EXPECT(NULL_POINTER, sinew.lods_start(context, mesh, NULL, &options, NULL));
    EXPECT(NULL_POINTER, sinew.face_find_sealed_start(context, NULL, NULL, NULL, &job));
    REFUSED(NULL_POINTER, LEVELS, mesh, NULL);
    REFUSED(NULL_POINTER, OPEN, mesh, NULL);
    REFUSED(NULL_POINTER, LEVELS, options.levels, NULL);
    REFUSED(NULL_POINTER, LEVELS, bust.surface.morph_count, 1);
    REFUSED(BAD_STRUCT_SIZE, LEVELS, options.size, 4);
    REFUSED(BAD_STRUCT_SIZE, LEVELS, levels[0].size, 0);
    REFUSED(BAD_STRUCT_SIZE, LEVELS, bust.surface.size, 0);
    REFUSED(BAD_STRUCT_SIZE, OPEN, bust.material.size, 8);
    REFUSED(INVALID_ARGUMENT, LEVELS, options.level_count, 0);
    REFUSED(INVALID_ARGUMENT, LEVELS, options.level_count, 2);
    CHECK(context_says(context, "fewer triangles"));
    REFUSED(LIMIT_EXCEEDED, LEVELS, options.level_count, 8);
    REFUSED(INVALID_ARGUMENT, LEVELS, levels[0].triangle_count, 0);
    REFUSED(INVALID_ARGUMENT, LEVELS, levels[0].influences, 9);
    REFUSED(INVALID_ARGUMENT, OPEN, bust.material.channels, 2);
    REFUSED(INVALID_ARGUMENT, OPEN, bust.material.height, 0);
    REFUSED(LIMIT_EXCEEDED, OPEN, bust.material.width, 16385);
    REFUSED(INVALID_ARGUMENT, OPEN, face.normals, normals[0]);
    CHECK(context_says(context, "surface"));

    levels[0].triangle_count = 8;
    MUST(LEVELS);
    EXPECT(INVALID_ARGUMENT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(job_says(job, "too small for the skeleton") && sinew.job_get_copy(job, 0, &copy) != SINEW_STATUS_OK &&
          !copy.mesh);
    bust.material.pixels = NULL;
    MUST(OPEN);
    EXPECT(INVALID_INPUT, sinew.job_wait(job, SINEW_FOREVER));
    CHECK(job_says(job, "no face") && sinew.job_get_copy(job, 0, &copy) != SINEW_STATUS_OK && !copy.mesh);

    // Levels need neither a surface nor a rig.
    SinewMesh bare = {sizeof bare, positions[0], 0, VERTICES, indices[0], TRIANGLES};
    levels[0].triangle_count = 500;
    MUST(sinew.lods_start(context, &bare, NULL, &options, &job));
    MUST(sinew.job_wait(job, SINEW_FOREVER));
    copy = copy_of(job, 0);
    CHECK(copy.level == 1 && copy.mesh->triangle_count <= 500 && !copy.mesh->weights && !copy.surface->uvs);
    EXPECT(INVALID_ARGUMENT, sinew.job_get_copy(job, 1, &copy));
    EXPECT(NULL_POINTER, sinew.job_get_copy(job, 0, NULL));
    copy.size = 0;
    EXPECT(BAD_STRUCT_SIZE, sinew.job_get_copy(job, 0, &copy));
    MUST(sinew.context_destroy(context));
}

void test_remesh(void) {
    paint();
    test_sealed();
    test_open_then_levels(&GLTF);
    test_open_then_levels(&UNREAL);
    test_remesh_files();
    test_remesh_misuse();
}
