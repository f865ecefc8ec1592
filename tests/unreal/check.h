// What the tests share. They stand in for the engine, so they do their own algebra, in doubles.
#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>

#include "Portable/SinewImport.h"

#define CHECK(Condition)                                                                                               \
    do {                                                                                                               \
        if (!(Condition)) {                                                                                            \
            std::printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #Condition);                                        \
            std::exit(1);                                                                                              \
        }                                                                                                              \
    } while (false)

// For a job of Session, whose message is the one to read.
#define MUST(Session, Call) CHECK((Call) || std::puts(Session.Error.c_str()) < -1)

using namespace Sinew;

inline bool Mentions(const std::string& Text, const char* Part) { return Text.find(Part) != std::string::npos; }

// As FMatrix: points are rows, and A * B does A first. glTF's column-major matrices have the same bytes.
struct FRows {
    std::array<double, 16> M{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

    FRows() = default;
    // As FTransform::ToMatrixWithScale.
    FRows(const SinewTransform& T) {
        const double X = T.rotation[0], Y = T.rotation[1], Z = T.rotation[2], W = T.rotation[3];
        M = {1 - 2 * (Y * Y + Z * Z), 2 * (X * Y + W * Z),     2 * (X * Z - W * Y),     0,
             2 * (X * Y - W * Z),     1 - 2 * (X * X + Z * Z), 2 * (Y * Z + W * X),     0,
             2 * (X * Z + W * Y),     2 * (Y * Z - W * X),     1 - 2 * (X * X + Y * Y), 0,
             T.position[0],           T.position[1],           T.position[2],           1};
        for (int At = 0; At < 12; ++At) M[At] *= T.scale[At / 4];
    }
    FRows operator*(const FRows& B) const {
        FRows Product;
        Product.M = {};
        for (int At = 0; At < 64; ++At) Product.M[At / 4] += M[At / 16 * 4 + At % 4] * B.M[At % 4 * 4 + At / 4 % 4];
        return Product;
    }
    FVec Point(FVec P) const {
        const auto Axis = [&](int At) { return float(P.X * M[At] + P.Y * M[4 + At] + P.Z * M[8 + At] + M[12 + At]); };
        return {Axis(0), Axis(1), Axis(2)};
    }
    FRows Inverse() const {
        const auto Minor = [&](int Row, int Column) {
            const auto At = [&](int Down, int Across) { return M[(Row + Down) % 3 * 4 + (Column + Across) % 3]; };
            return At(1, 1) * At(2, 2) - At(1, 2) * At(2, 1);
        };
        const double Volume = M[0] * Minor(0, 0) + M[1] * Minor(0, 1) + M[2] * Minor(0, 2);
        FRows Turn, Back;
        for (int At = 0; At < 9; ++At) Turn.M[At / 3 * 4 + At % 3] = Minor(At % 3, At / 3) / Volume;
        for (int At = 12; At < 15; ++At) Back.M[At] = -M[At];
        return Back * Turn;
    }
};

using FPose = std::vector<SinewTransform>;

inline FPose RestPose(const FBones& Bones) {
    FPose Pose;
    for (const FBone& Bone : Bones) Pose.push_back(Bone.Rest);
    return Pose;
}

inline std::vector<FRows> ComponentSpace(const FBones& Bones, const SinewTransform* Pose) {
    std::vector<FRows> Matrices;
    for (const FBone& Bone : Bones)
        Matrices.push_back(FRows(*Pose++) * (Bone.Parent < 0 ? FRows() : Matrices[Bone.Parent]));
    return Matrices;
}

inline int Named(const FBones& Bones, const std::string& Name) {
    const int Bone = FindBone(Bones, &FBone::Name, Name);
    CHECK(Bone >= 0 || std::puts(Name.c_str()) < -1);
    return Bone;
}

inline FVec PlaceOf(const FBones& Bones, const SinewTransform* Pose, const std::string& Name) {
    return ComponentSpace(Bones, Pose)[Named(Bones, Name)].Point({});
}

// As the engine skins: morph targets first, then inverse reference matrices and weights of 16 bits.
inline std::vector<FVec> Skinned(const FMesh& Mesh, const FBones& Bones, const SinewTransform* Pose,
                                 const std::string& Shape = "") {
    std::vector<FRows> Moves = ComponentSpace(Bones, Pose);
    const std::vector<FRows> Rest = ComponentSpace(Bones, RestPose(Bones).data());
    for (size_t Bone = 0; Bone < Bones.size(); ++Bone) Moves[Bone] = Rest[Bone].Inverse() * Moves[Bone];
    std::vector<FVec> Points = Mesh.Positions, Result(Points.size());
    for (const FMorph& Morph : Mesh.NewMorphs) {
        for (size_t Row = 0; Morph.Name == Shape && Row < Morph.Vertices.size(); ++Row) {
            Points[Morph.Vertices[Row]] = Points[Morph.Vertices[Row]] + Morph.Offsets[Row];
        }
    }
    for (size_t Slot = 0; Slot < Mesh.Weights.size(); ++Slot) {
        const size_t Vertex = Slot / Mesh.Influences;
        const float Weight = std::round(Mesh.Weights[Slot] * 65535) / 65535;
        Result[Vertex] = Result[Vertex] + Moves[Mesh.WeightBones[Slot]].Point(Points[Vertex]) * Weight;
    }
    return Result;
}

inline float WorstGap(const std::vector<FVec>& A, const std::vector<FVec>& B) {
    CHECK(A.size() == B.size() && !A.empty());
    float Worst = 0;
    for (size_t At = 0; At < A.size(); ++At) {
        CHECK(std::isfinite((A[At] - B[At]).Length()));
        Worst = std::max(Worst, (A[At] - B[At]).Length());
    }
    return Worst;
}

inline FImported Imported(const std::vector<FSource>& Lods, const FImportSettings& Settings) {
    FSession Session;
    FImported Result;
    MUST(Session, Import(Session, Lods, Settings, Result));
    return Result;
}

// What the engine keeps of bones.
inline FBones AsStored(const FBones& Bones) {
    FBones Stored(Bones.size());
    for (size_t Bone = 0; Bone < Bones.size(); ++Bone) {
        Stored[Bone].Name = Bones[Bone].Name;
        Stored[Bone].Parent = Bones[Bone].Parent;
        Stored[Bone].Rest = Bones[Bone].Rest;
    }
    return Stored;
}

// A Skeleton that is laid out as the Mannequin's is.
FBones Mannequin();

// It returns the character as Unreal would import it.
FSource TestAgainstGlb(void* Library, const std::string& Path, const std::string& Scratch, FImported& Result);
void TestImport(const FSource& Source, const FImported& Character);
// Path is the sample, fused. Modelled is the sample as it is.
void TestRemesh(const std::string& Path, const FImported& Modelled);
void TestBinding(const FSource& Source);
void TestFrames(const FImported& Character);
void TestMotion(const FImported& Character, const std::string& Scratch);
