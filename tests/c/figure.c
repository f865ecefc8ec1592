// A figure made of tapered capsules, meshed as one surface by surface nets.
#include "harness.h"

const float HIPS[3] = {0, 0.96f, 0}, HEAD[3] = {0, 1.6f, 0};
const float ELBOW[3] = {0.46f, 1.42f, -0.01f}, WRIST[3] = {0.71f, 1.42f, 0}, FINGERTIP[3] = {0.87f, 1.42f, 0};
const float KNEE[3] = {0.12f, 0.5f, 0.01f}, ANKLE[3] = {0.13f, 0.08f, -0.01f};

static const float CHEST[3] = {0.04f, 1.34f, 0}, WAIST[3] = {0.03f, 0.98f, 0}, NAPE[3] = {0, 1.42f, -0.01f};
static const float SKULL[3] = {0, 1.69f, 0}, CHIN[3] = {0, 1.62f, 0.04f}, SHOULDER[3] = {0.17f, 1.42f, 0};
static const float PALM[3] = {0.78f, 1.42f, 0}, THIGH[3] = {0.09f, 0.92f, 0}, TOE[3] = {0.14f, 0.04f, 0.16f};

static const struct {
    const float *from, *to;
    float from_radius, to_radius;
} LIMBS[] = {
    {WAIST, CHEST, 0.11f, 0.125f},   {NAPE, HEAD, 0.055f, 0.05f},      {SKULL, CHIN, 0.105f, 0.07f},
    {CHEST, SHOULDER, 0.09f, 0.06f}, {SHOULDER, ELBOW, 0.06f, 0.045f}, {ELBOW, WRIST, 0.048f, 0.032f},
    {WRIST, PALM, 0.032f, 0.046f},   {PALM, FINGERTIP, 0.046f, 0.03f}, {THIGH, KNEE, 0.082f, 0.056f},
    {KNEE, ANKLE, 0.06f, 0.042f},    {ANKLE, TOE, 0.055f, 0.04f},
};

// Negative inside.
static float field(float x, float y, float z) {
    const float point[3] = {fabsf(x), y, z};
    float least = INFINITY;
    for (size_t limb = 0; limb < sizeof LIMBS / sizeof *LIMBS; limb++) {
        const float *a = LIMBS[limb].from, *b = LIMBS[limb].to;
        float along = 0, length = 0, square = 0;
        for (int i = 0; i < 3; i++) {
            along += (point[i] - a[i]) * (b[i] - a[i]);
            length += (b[i] - a[i]) * (b[i] - a[i]);
        }
        float t = along < 0 ? 0 : along > length ? 1 : along / length;
        for (int i = 0; i < 3; i++) {
            float gap = point[i] - a[i] - t * (b[i] - a[i]);
            square += gap * gap;
        }
        float own = sqrtf(square) - (1 - t) * LIMBS[limb].from_radius - t * LIMBS[limb].to_radius;
        if (own < least) least = own;
    }
    return least;
}

typedef struct {
    int size[3], step[3], count;
    float origin[3], cell;
    float *values;
} Grid;

static void place_of(const Grid *grid, int index, float out[3]) {
    for (int i = 0; i < 3; i++) out[i] = grid->origin[i] + grid->cell * (index / grid->step[i] % grid->size[i]);
}

static Grid sample(float cell) {
    int half = (int)(1.0f / cell) + 1;
    Grid grid = {{2 * half + 1, 2 * half + 2, half / 2 + 5}};
    grid.step[0] = 1, grid.step[1] = grid.size[0], grid.step[2] = grid.size[0] * grid.size[1];
    grid.origin[0] = -half * cell, grid.origin[1] = -2.2f * cell, grid.origin[2] = -0.15f - 2 * cell;
    grid.cell = cell;
    grid.count = grid.step[2] * grid.size[2];
    grid.values = malloc(grid.count * sizeof(float));
    for (int index = 0; index < grid.count; index++) {
        float at[3];
        place_of(&grid, index, at);
        grid.values[index] = field(at[0], at[1], at[2]);
    }
    return grid;
}

SinewMesh make_figure(const Space *space, float cell) {
    Grid grid = sample(cell);
    SinewMesh mesh = {sizeof mesh};
    float *positions = calloc(grid.count, 3 * sizeof(float));
    uint32_t *indices = malloc(grid.count * 6 * sizeof(uint32_t));
    // For each cell, one more than its vertex. For each vertex, how many crossings it is the mean of.
    uint32_t *vertex_of = calloc(grid.count, sizeof(uint32_t)), *crossings = calloc(grid.count, sizeof(uint32_t));
    for (int index = 0; index < grid.count - grid.step[2]; index++) {
        for (int axis = 0; axis < 3; axis++) {
            float here = grid.values[index], next = grid.values[index + grid.step[axis]], at[3];
            if ((here < 0) == (next < 0)) continue;
            int u = grid.step[(axis + 1) % 3], v = grid.step[(axis + 2) % 3];
            const int cells[4] = {index, index - u, index - u - v, index - v};
            place_of(&grid, index, at);
            at[axis] += cell * here / (here - next);
            for (int corner = 0; corner < 4; corner++) {
                if (!vertex_of[cells[corner]]) vertex_of[cells[corner]] = ++mesh.vertex_count;
                uint32_t vertex = vertex_of[cells[corner]] - 1;
                crossings[vertex]++;
                for (int i = 0; i < 3; i++) positions[3 * vertex + i] += at[i];
            }
            const int forwards[6] = {0, 1, 2, 0, 2, 3}, backwards[6] = {0, 2, 1, 0, 3, 2};
            const int *order = (here < 0) == (space->handedness == SINEW_HANDEDNESS_RIGHT) ? forwards : backwards;
            for (int i = 0; i < 6; i++) indices[3 * mesh.triangle_count + i] = vertex_of[cells[order[i]]] - 1;
            mesh.triangle_count += 2;
        }
    }
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        float mean[3];
        for (int i = 0; i < 3; i++) mean[i] = positions[3 * vertex + i] / crossings[vertex];
        to_space(space, mean, positions + 3 * vertex);
    }
    free(grid.values), free(vertex_of), free(crossings);
    // Trimmed, so that valgrind sees any read past the end.
    mesh.positions = realloc(positions, mesh.vertex_count * 3 * sizeof(float));
    mesh.indices = realloc(indices, mesh.triangle_count * 3 * sizeof(uint32_t));
    return mesh;
}

void free_figure(SinewMesh *mesh) {
    free((void *)mesh->positions);
    free((void *)mesh->indices);
}
