#include "Portable/SinewMesh.h"

#include <cctype>
#include <limits>

namespace Sinew {
namespace {

void CopyWeights(const FSource& Source, FMesh& Mesh) {
    for (const uint32_t Id : Mesh.Ids) {
        Mesh.Influences = std::max(Mesh.Influences, std::min(Source.Weights[Id].size(), MostInfluences));
    }
    for (const uint32_t Id : Mesh.Ids) {
        // Unreal allows twelve.
        std::vector<FInfluence> Slots = Source.Weights[Id];
        std::stable_sort(Slots.begin(), Slots.end(), [](FInfluence A, FInfluence B) { return A.Weight > B.Weight; });
        // Unreal binds a vertex that has no weights to the root.
        if (Slots.empty()) Slots.push_back({0, 1});
        Slots.resize(Mesh.Influences);
        for (const FInfluence& Slot : Slots) {
            Mesh.WeightBones.push_back(Slot.Bone);
            Mesh.Weights.push_back(Slot.Weight);
        }
    }
}

void CopyMorphs(const FSource& Source, FMesh& Mesh) {
    for (const FMorph& Given : Source.Morphs) {
        std::vector<const FVec*> OffsetOf(Source.Positions.size());
        for (size_t Row = 0; Row < Given.Vertices.size(); ++Row) OffsetOf[Given.Vertices[Row]] = &Given.Offsets[Row];
        FMorph& Morph = Mesh.Morphs.emplace_back();
        Morph.Name = Given.Name;
        for (uint32_t Vertex = 0; Vertex < Mesh.Ids.size(); ++Vertex) {
            if (!OffsetOf[Mesh.Ids[Vertex]]) continue;
            Morph.Vertices.push_back(Vertex);
            Morph.Offsets.push_back(*OffsetOf[Mesh.Ids[Vertex]]);
        }
    }
}

}

float* FLooks::Add() {
    Values.resize(Values.size() + Width());
    float* const Look = &Values[Values.size() - Width()];
    std::fill(Look + Sign, Look + Uv, 1.0f);
    return Look;
}

FMesh::FMesh(const FSource& Source) : Looks(Source.Looks) {
    std::vector<std::vector<uint32_t>> CornersOf(Source.Groups.size());
    for (uint32_t Triangle = 0; Triangle < Source.Triangles.size(); ++Triangle) {
        // The library takes the cross product of a triangle's first two edges to point out. In Unreal it points in.
        for (const uint32_t Corner : {0u, 2u, 1u})
            CornersOf[Source.Triangles[Triangle].Group].push_back(3 * Triangle + Corner);
    }
    const auto IdOf = [&](uint32_t Corner) { return Source.Triangles[Corner / 3].Vertices[Corner % 3]; };
    std::vector<uint32_t> VertexOf(Source.Positions.size());
    for (uint32_t Group = 0; Group < CornersOf.size(); ++Group) {
        std::vector<uint32_t> Used;
        for (const uint32_t Corner : CornersOf[Group]) Used.push_back(IdOf(Corner));
        if (Used.empty()) continue;
        std::sort(Used.begin(), Used.end());
        Used.erase(std::unique(Used.begin(), Used.end()), Used.end());
        Parts.push_back(
            {Source.Groups[Group], Ids.size(), Used.size(), Indices.size() / 3, CornersOf[Group].size() / 3, Group});
        for (const uint32_t Id : Used) {
            VertexOf[Id] = static_cast<uint32_t>(Ids.size());
            Ids.push_back(Id);
            Positions.push_back(Source.Positions[Id]);
        }
        for (const uint32_t Corner : CornersOf[Group]) Indices.push_back(VertexOf[IdOf(Corner)]);
        Corners.insert(Corners.end(), CornersOf[Group].begin(), CornersOf[Group].end());
    }
    Moved.resize(Ids.size());
    if (!Source.Weights.empty()) CopyWeights(Source, *this);
    CopyMorphs(Source, *this);
}

void FMesh::Deform(const std::function<FAffine(size_t)>& MatrixOf) {
    for (std::vector<FMorph>* List : {&Morphs, &NewMorphs}) {
        for (FMorph& Morph : *List) {
            for (size_t Row = 0; Row < Morph.Vertices.size(); ++Row) {
                Morph.Offsets[Row] = MatrixOf(Morph.Vertices[Row]).Direction(Morph.Offsets[Row]);
            }
        }
    }
    for (size_t Vertex = 0; Vertex < Positions.size(); ++Vertex) {
        const FAffine Matrix = MatrixOf(Vertex);
        Positions[Vertex] = Matrix.Point(Positions[Vertex]);
        Moved[Vertex] = Matrix * Moved[Vertex];
    }
}

void FMesh::Skin(const std::vector<FAffine>& Moves) {
    Deform([&](size_t Vertex) {
        FAffine Sum{{}, {}, {}, {}};
        for (size_t Slot = Vertex * Influences; Slot < (Vertex + 1) * Influences; ++Slot) {
            const FAffine& Move = Moves[WeightBones[Slot]];
            const float Share = Weights[Slot];
            Sum = {Sum.X + Move.X * Share, Sum.Y + Move.Y * Share, Sum.Z + Move.Z * Share,
                   Sum.Origin + Move.Origin * Share};
        }
        return Sum;
    });
}

std::pair<float, float> FMesh::Extent(FVec Axis) const {
    float Least = std::numeric_limits<float>::max(), Most = -Least;
    for (const FVec& Position : Positions) {
        Least = std::min(Least, Position.Dot(Axis));
        Most = std::max(Most, Position.Dot(Axis));
    }
    return {Least, Most};
}

bool IsSameName(const std::string& A, const std::string& B) {
    return std::equal(A.begin(), A.end(), B.begin(), B.end(),
                      [](unsigned char OfA, unsigned char OfB) { return std::tolower(OfA) == std::tolower(OfB); });
}

std::vector<SinewMorph> ApiMorphs(const std::vector<FMorph>& Morphs) {
    std::vector<SinewMorph> Result;
    for (const FMorph& Morph : Morphs) {
        SinewMorph& Own = Result.emplace_back(Sized<SinewMorph>());
        Own.name = Morph.Name.c_str();
        Own.offsets = reinterpret_cast<const float*>(Morph.Offsets.data());
        Own.count = Morph.Offsets.size();
        Own.vertices = Morph.Vertices.data();
    }
    return Result;
}

std::vector<SinewJoint> ApiJoints(const FBones& Bones) {
    const std::vector<FPlace> Places = RestPlaces(Bones);
    std::vector<SinewJoint> Joints(Bones.size(), Sized<SinewJoint>());
    for (size_t Index = 0; Index < Bones.size(); ++Index) {
        const FBone& Bone = Bones[Index];
        SinewJoint& Joint = Joints[Index];
        Joint.name = Bone.Name.c_str();
        Joint.role = Bone.Role.empty() ? nullptr : Bone.Role.c_str();
        Joint.parent = Bone.Parent;
        Joint.kind = Bone.Kind;
        Joint.weightless = Bone.bWeightless;
        Joint.has_tail = Bone.bHasTail;
        Places[Index].Position.Store(Joint.position);
        Places[Index].Rotation.Store(Joint.rotation);
        Places[Index].Point(Bone.Tail).Store(Joint.tail);
    }
    return Joints;
}

FApiMesh::FApiMesh(const FMesh& Mesh, const FBones& Bones) : Joints(ApiJoints(Bones)) {
    for (const FMesh::FPart& Part : Mesh.Parts) {
        Parts.push_back({sizeof(SinewPart), Part.Name.c_str(), Part.Name.c_str(), Part.FirstVertex, Part.VertexCount,
                         Part.FirstTriangle, Part.TriangleCount});
    }
    Struct.positions = reinterpret_cast<const float*>(Mesh.Positions.data());
    Struct.position_stride = sizeof(FVec);
    Struct.vertex_count = Mesh.Positions.size();
    Struct.indices = Mesh.Indices.data();
    Struct.triangle_count = Mesh.Indices.size() / 3;
    Struct.parts = Parts.data();
    Struct.part_count = Parts.size();
    if (Bones.empty()) return;
    Struct.joints = Joints.data();
    Struct.joint_count = Joints.size();
    Struct.influences = Mesh.Influences;
    Struct.weight_joints = Mesh.WeightBones.data();
    Struct.weights = Mesh.Weights.data();
}

}
