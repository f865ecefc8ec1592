// One LOD, as the library takes it, and the way back to the mesh description that it came from.
#pragma once

#include "Portable/SinewBones.h"

namespace Sinew {

constexpr size_t MostInfluences = 8;

struct FInfluence {
    uint16_t Bone = 0;
    float Weight = 0;
};

struct FMorph {
    std::string Name;
    std::vector<uint32_t> Vertices;
    std::vector<FVec> Offsets;
};

// Vertex instances' attributes, as rows of numbers that can be blended.
struct FLooks {
    // Where each starts in a row. The colour is linear, and has alpha.
    static constexpr size_t Normal = 0, Tangent = 3, Sign = 6, Colour = 7, Uv = 11;

    size_t Width() const { return Uv + 2 * UvCount; }
    const float* Row(size_t Index) const { return &Values[Index * Width()]; }
    // A white one, which is valid until the next is added.
    float* Add();

    // One or more.
    size_t UvCount = 1;
    std::vector<float> Values;
};

// A mesh description's arrays. Vertices are indexed by their IDs, which may have gaps.
struct FSource {
    struct FTriangle {
        uint32_t Vertices[3];
        uint32_t Group;
    };

    std::vector<FVec> Positions;
    std::vector<FTriangle> Triangles;
    // Each polygon group's material slot.
    std::vector<std::string> Groups;
    // Empty for a static mesh.
    std::vector<std::vector<FInfluence>> Weights;
    std::vector<FMorph> Morphs;
    // One for each corner of each triangle, or none.
    FLooks Looks;
};

struct FMesh {
    struct FPart {
        std::string Name;
        size_t FirstVertex, VertexCount, FirstTriangle, TriangleCount;
        // Its polygon group.
        uint32_t Slot;
    };

    FMesh() = default;
    // Each polygon group becomes a part with its own run of vertices, so one that groups share is repeated.
    explicit FMesh(const FSource& Source);

    // Moves each vertex, and its morphs' offsets, by the matrix that it is given.
    void Deform(const std::function<FAffine(size_t Vertex)>& MatrixOf);

    // Skins it, given each bone's move.
    void Skin(const std::vector<FAffine>& Moves);

    // The least and the greatest of its coordinates along an axis.
    std::pair<float, float> Extent(FVec Axis) const;

    std::vector<FVec> Positions;
    std::vector<uint32_t> Indices;
    std::vector<FPart> Parts;
    // Each vertex's ID in the description.
    std::vector<uint32_t> Ids;
    // All that Deform has done to each vertex, which its normals and tangents have yet to follow.
    std::vector<FAffine> Moved;

    // One for each corner of the source, and Corners says which each of Indices is. Unwelded, one for each vertex.
    FLooks Looks;
    std::vector<uint32_t> Corners;
    // It no longer fits the source's description, and needs one of its own.
    bool bUnwelded = false;
    // Bones that it need not evaluate, as a LOD. Those below them go too.
    std::vector<int> DroppedBones;

    // Slots for each vertex, heaviest first. Unused ones have no weight.
    size_t Influences = 0;
    std::vector<uint16_t> WeightBones;
    std::vector<float> Weights;

    // Those that it came with, and those that Sinew made.
    std::vector<FMorph> Morphs, NewMorphs;
};

// As the engine compares names.
bool IsSameName(const std::string& A, const std::string& B);

// They point into Morphs.
std::vector<SinewMorph> ApiMorphs(const std::vector<FMorph>& Morphs);

// They point at the names in Bones.
std::vector<SinewJoint> ApiJoints(const FBones& Bones);

// A mesh and its bones as the C API's struct, which points into both.
class FApiMesh {
public:
    FApiMesh(const FMesh& Mesh, const FBones& Bones);
    FApiMesh(const FApiMesh&) = delete;
    const SinewMesh* Get() const { return &Struct; }

private:
    std::vector<SinewPart> Parts;
    std::vector<SinewJoint> Joints;
    SinewMesh Struct = Sized<SinewMesh>();
};

}
