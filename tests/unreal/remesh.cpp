// Opening a face, making levels and splitting the head, on the sample as an image-to-3D generator would give it.
#include <dlfcn.h>

#include <map>
#include <set>

#include "Portable/SinewFace.h"
#include "Portable/SinewSolver.h"
#include "glb.h"

namespace {

// A PNG of 8-bit RGB that is not interlaced. Every Linux has zlib, though not its header.
std::shared_ptr<const FPicture> Decode(const std::string& Png) {
    const auto Word = [&](size_t At) {
        uint32_t Value = 0;
        for (const char Byte : Png.substr(At, 4)) Value = Value << 8 | uint8_t(Byte);
        return Value;
    };
    CHECK(Png[24] == 8 && Png[25] == 2 && Png[28] == 0);
    const int Width = int(Word(16)), Height = int(Word(20));
    std::string Packed;
    for (size_t At = 8; At + 12 <= Png.size(); At += 12 + Word(At)) {
        if (Png.substr(At + 4, 4) == "IDAT") Packed += Png.substr(At + 8, Word(At));
    }
    std::vector<uint8_t> Lines(Height * (3 * Width + 1)), Pixels(4 * Width * Height);
    size_t Length = Lines.size();
    const auto Inflate = reinterpret_cast<int (*)(void*, size_t*, const void*, size_t)>(
        dlsym(dlopen("libz.so.1", RTLD_NOW), "uncompress"));
    CHECK(Inflate && Inflate(Lines.data(), &Length, Packed.data(), Packed.size()) == 0);
    const auto Place = [&](int Row, int At) { return 4 * (Row * Width + At / 3) + At % 3; };
    const auto Known = [&](int Row, int At) { return Row < 0 || At < 0 ? 0 : int(Pixels[Place(Row, At)]); };
    for (int Row = 0; Row < Height; ++Row) {
        const uint8_t* const Line = &Lines[Row * (3 * Width + 1)];
        for (int At = 0; At < 3 * Width; ++At) {
            const int Left = Known(Row, At - 3), Up = Known(Row - 1, At), Corner = Known(Row - 1, At - 3);
            const int ToLeft = std::abs(Up - Corner), ToUp = std::abs(Left - Corner);
            const int ToCorner = std::abs(Left + Up - 2 * Corner);
            const int Paeth = ToLeft <= ToUp && ToLeft <= ToCorner ? Left : ToUp <= ToCorner ? Up : Corner;
            const int Guesses[] = {0, Left, Up, (Left + Up) / 2, Paeth};
            Pixels[Place(Row, At)] = uint8_t(Line[1 + At] + Guesses[Line[0]]);
        }
    }
    return std::make_shared<FPicture>(FPicture{uint32_t(Width), uint32_t(Height), Pixels});
}

struct FFused {
    FSource Source;
    FImportSettings Settings;
};

// As a static mesh: vertices are shared across seams. UV 1 and alpha hold each corner's place, so the map shows in
// them.
FFused Load(const std::string& Path) {
    const FGlb File(Path);
    const FJson& Part = File.Root["meshes"].Items.at(0)["primitives"].Items.at(0);
    const auto Points = File.Accessor(Part["attributes"]["POSITION"], 3), Indices = File.Accessor(Part["indices"], 1);
    const auto Normals = File.Accessor(Part["attributes"]["NORMAL"], 3);
    const auto Uvs = File.Accessor(Part["attributes"]["TEXCOORD_0"], 2);
    FFused Fused;
    FSource& Source = Fused.Source;
    Source.Groups = {"Unused", "Baked"};
    Source.Looks.UvCount = 2;
    std::map<std::array<float, 3>, uint32_t> IdOf;
    for (size_t Corner = 0; Corner < Indices.size(); ++Corner) {
        const size_t Row = size_t(Indices[Corner]);
        const auto Of = [&](const std::vector<double>& All) {
            return FVec{float(All[3 * Row]), float(All[3 * Row + 2]), float(All[3 * Row + 1])};
        };
        const FVec Point = Of(Points) * 100;
        const auto [Found, bNew] = IdOf.try_emplace({Point.X, Point.Y, Point.Z}, uint32_t(IdOf.size()));
        if (bNew) Source.Positions.push_back(Point);
        if (Corner % 3 == 0) Source.Triangles.push_back({{}, 1});
        Source.Triangles.back().Vertices[Corner % 3] = Found->second;
        float* const Look = Source.Looks.Add();
        Of(Normals).Store(Look + FLooks::Normal);
        Of(Normals).Cross({0.1f, 0.2f, 1}).Unit().Store(Look + FLooks::Tangent);
        Look[FLooks::Colour + 3] = Point.Z / 200;
        const float Both[] = {float(Uvs[2 * Row]), float(Uvs[2 * Row + 1]), Point.X, Point.Z};
        std::copy_n(Both, 4, Look + FLooks::Uv);
    }
    const FJson& View = File.Root["bufferViews"][File.Root["images"].Items.at(0)["bufferView"]];
    Fused.Settings.Slots.resize(2);
    Fused.Settings.Slots[1].Paint.Texture =
        Decode(File.Bytes.substr(View["byteOffset"].Size(), View["byteLength"].Size()));
    return Fused;
}

const std::vector<FLevel> Levels{{12000}, {5000, 2, true, true, true}};

// How far a shape takes a vertex down at most, and where that vertex is.
std::pair<float, FVec> FurthestDown(const FMesh& Mesh, const char* Name) {
    const FMorph& Morph = Mesh.NewMorphs.at(FindShape(Name));
    CHECK(Morph.Name == Name && !Morph.Offsets.empty());
    const auto Most =
        std::min_element(Morph.Offsets.begin(), Morph.Offsets.end(), [](FVec A, FVec B) { return A.Z < B.Z; });
    return {-Most->Z, Mesh.Positions[Morph.Vertices[Most - Morph.Offsets.begin()]]};
}

void CheckFace(const FMesh& Mesh) {
    CHECK(Mesh.NewMorphs.size() == SINEW_SHAPE_COUNT && FurthestDown(Mesh, "jawOpen").first > 1);
    const auto [Drop, Lid] = FurthestDown(Mesh, "eyeBlinkLeft");
    CHECK(Drop > 1 && Lid.X > 1 && Lid.Y > 5 && Lid.Z > 135);
}

// What the engine gets: a closed neck, faces and normals that agree, and attributes from the right places.
void CheckDescription(const FMesh& Mesh, const std::vector<FSlot>& Slots, float Mirror, bool bPosed) {
    const FSource Source = SourceOf(Mesh);
    CHECK(Mesh.bUnwelded && Source.Looks.Values.size() == 3 * Source.Triangles.size() * Source.Looks.Width());
    CHECK(Source.Looks.UvCount == 2 && Source.Positions.size() < 0.7 * double(Source.Triangles.size()));
    size_t Outward = 0, Old = 0;
    float Error = 0;
    for (size_t Index = 0; Index < Source.Triangles.size(); ++Index) {
        const FSource::FTriangle& Triangle = Source.Triangles[Index];
        const auto At = [&](int Corner) { return Source.Positions[Triangle.Vertices[Corner]]; };
        const float* const Look = Source.Looks.Row(3 * Index);
        const FVec Normal = FVec::Of(Look + FLooks::Normal), Tangent = FVec::Of(Look + FLooks::Tangent);
        Outward += (At(2) - At(0)).Cross(At(1) - At(0)).Dot(Normal) > 0;
        CHECK(std::abs(Normal.Length() - 1) + std::abs(Tangent.Length() - 1) < 1e-3f);
        CHECK(bPosed || std::abs(Normal.Dot(Tangent)) < 1e-3f);
        if (Slots.at(Triangle.Group).bNew) {
            CHECK(Look[FLooks::Colour + 3] == 1 && Look[FLooks::Uv] >= 0 && Look[FLooks::Uv] <= 1);
            continue;
        }
        CHECK(Look[FLooks::Sign] == Mirror && std::abs(200 * Look[FLooks::Colour + 3] - Look[FLooks::Uv + 3]) < 0.01f);
        Error += std::hypot(Mirror * Look[FLooks::Uv + 2] - At(0).X, Look[FLooks::Uv + 3] - At(0).Z);
        ++Old;
    }
    CHECK(Outward > 0.9 * double(Source.Triangles.size()) && (bPosed || Error / float(Old) < 2.5f));
}

bool Warns(const FSession& Session, const char* Words) {
    return std::any_of(Session.Warnings.begin(), Session.Warnings.end(),
                       [&](const std::string& Warning) { return Mentions(Warning, Words); });
}

void TestAdvice(FFused Fused, const FImported& Modelled) {
    FSession Session, Other;
    FImported Result;
    Fused.Settings.bCollision = false;
    MUST(Session, Import(Session, {Fused.Source}, Fused.Settings, Result));
    CHECK(Warns(Session, "painted on") && Warns(Session, "Open Face"));
    CHECK(!Result.Lods[0].bUnwelded && Result.Slots.size() == 2);
    CHECK(Other.AdviseOpening(Modelled.Lods[0], Modelled.Bones, {}, {}) && Other.Warnings.empty());
}

FImported TestEverything(FFused Fused) {
    Fused.Settings.bOpenFace = Fused.Settings.bSplitHead = true;
    Fused.Settings.Levels = Levels;
    FSession Session;
    FImported Result;
    MUST(Session, Import(Session, {Fused.Source, Fused.Source}, Fused.Settings, Result));
    CHECK(Result.Lods.size() == 3 && Warns(Session, "own coarser LODs") && !Warns(Session, "Open Face"));
    const std::vector<FSlot>& Slots = Result.Slots;
    const auto Count = [&](auto Test) { return std::count_if(Slots.begin(), Slots.end(), Test); };
    CHECK(Slots[1].Name == "Baked" && Slots.back().Name == "Baked_Head" && Slots.back().Body == 1);
    CHECK(Count([](const FSlot& Own) { return Own.bNew && Own.Paint.Texture; }) == 1);
    CHECK(Count([](const FSlot& Own) { return Own.bNew && Own.Paint.Roughness > 0; }) + 3 == int(Slots.size()));

    for (size_t Lod = 0; Lod < 3; ++Lod) {
        const FMesh& Mesh = Result.Lods[Lod];
        const size_t Triangles = Mesh.Indices.size() / 3, Most = Lod ? Levels[Lod - 1].Triangles : 100000;
        CHECK(Triangles <= Most && Triangles > (Lod ? 0.8 * double(Most) : 30000));
        CHECK(Mesh.Influences == (Lod == 2 ? 2 : 4) && Mesh.DroppedBones.empty() == (Lod < 2));
        CheckFace(Mesh);
        CheckDescription(Mesh, Slots, 1, false);
        // The neck's vertices are shared by both sections, and no morph target moves any of the body's.
        std::set<uint32_t> Body, Neck;
        for (const FSource::FTriangle& Own : SourceOf(Mesh).Triangles) {
            if (Own.Group == 1) Body.insert(Own.Vertices, Own.Vertices + 3);
        }
        for (const FSource::FTriangle& Own : SourceOf(Mesh).Triangles) {
            for (const uint32_t Id : Own.Vertices) {
                if (Own.Group != 1 && Body.count(Id)) Neck.insert(Id);
            }
        }
        CHECK(Neck.size() > 10);
        for (const FMorph& Morph : Mesh.NewMorphs) {
            for (const uint32_t Vertex : Morph.Vertices) CHECK(!Body.count(Mesh.Ids[Vertex]));
        }
    }

    const FMesh& Far = Result.Lods[2];
    const auto IsDropped = [&](int Bone) {
        return std::any_of(Far.DroppedBones.begin(), Far.DroppedBones.end(),
                           [&](int Top) { return IsUnder(Result.Bones, Bone, Top); });
    };
    for (size_t Slot = 0; Slot < Far.Weights.size(); ++Slot)
        CHECK(Far.Weights[Slot] == 0 || !IsDropped(Far.WeightBones[Slot]));
    for (const char* Name : {"lowerarm_twist_01_l", "thumb_01_r"}) CHECK(IsDropped(Named(Result.Bones, Name)));
    for (const char* Name : {"root", "hand_l", "head", "ball_r"}) CHECK(!IsDropped(Named(Result.Bones, Name)));
    std::string Error;
    CHECK(FCharacter::Load(Result.Blob.data(), Result.Blob.size(), Result.Bones, {}, Error));
    return Result;
}

// Where the lips' rims meet the inside of the mouth, furthest to the left.
FVec LeftCorner(const FImported& Character) {
    const FSource Source = SourceOf(Character.Lods[0]);
    std::set<std::array<float, 3>> Skin;
    FVec Corner;
    for (const bool bNew : {false, true}) {
        for (const FSource::FTriangle& Own : Source.Triangles) {
            const FSlot& Slot = Character.Slots[Own.Group];
            if (Slot.bNew != bNew || (bNew && Slot.Paint.Texture)) continue;
            for (const uint32_t Id : Own.Vertices) {
                const FVec At = Source.Positions[Id];
                if (!bNew) Skin.insert({At.X, At.Y, At.Z});
                if (bNew && At.X > Corner.X && Skin.count({At.X, At.Y, At.Z})) Corner = At;
            }
        }
    }
    CHECK(Corner.X > 0);
    return Corner;
}

void TestPin(FFused Fused, const FImported& Unpinned) {
    const FVec Before = LeftCorner(Unpinned);
    Fused.Settings.bOpenFace = true;
    Fused.Settings.bCollision = false;
    Fused.Settings.Edits = R"({"version":1,"face":{"pins":[{"landmark":"mouth_left","position":[)" +
                           std::to_string(Before.X + 1) + "," + std::to_string(Before.Y + 0.5f) + "," +
                           std::to_string(Before.Z) + "]}]}}";
    // Its own LODs stay, and each is opened.
    const FImported Result = Imported({Fused.Source, Fused.Source}, Fused.Settings);
    CHECK(LeftCorner(Result).X > Before.X + 0.4f && Result.Lods.size() == 2);
    CHECK(Result.Slots.size() + 1 == Unpinned.Slots.size());
    CheckFace(Result.Lods[1]);
}

// A build scale mirrors it, it holds no normals, and it is posed as the Mannequin is before its fingers are dropped.
void TestReplacing(FFused Fused) {
    FImportSettings& Settings = Fused.Settings;
    Settings.Scale = {-1, 1, 1};
    Settings.Levels = {Levels[1]};
    Settings.bFace = Settings.bCollision = false;
    FLooks& Looks = Fused.Source.Looks;
    for (size_t At = 0; At < Looks.Values.size(); At += Looks.Width()) FVec().Store(&Looks.Values[At + FLooks::Normal]);
    const FImported Kept = Imported({Fused.Source}, Settings);
    CHECK(Kept.Lods.size() == 2 && !Kept.bMirrored && Kept.Lods[0].Indices.size() == 3 * Fused.Source.Triangles.size());
    CheckDescription(Kept.Lods[0], Kept.Slots, -1, true);
    CheckDescription(Kept.Lods[1], Kept.Slots, -1, false);

    Settings.Skeleton = Mannequin();
    Settings.bReplaceFullMesh = true;
    const FImported Bound = Imported({Fused.Source}, Settings);
    const FMesh& Mesh = Bound.Lods[0];
    CHECK(Bound.Lods.size() == 1 && Mesh.Indices.size() <= 3 * Levels[1].Triangles && !Mesh.DroppedBones.empty());
    CheckDescription(Mesh, Bound.Slots, -1, true);
    for (const int Bone : Mesh.DroppedBones) CHECK(!Mentions(Bound.Bones[Bone].Name, "ik_"));
    const FVec Hand = PlaceOf(Bound.Bones, RestPose(Bound.Bones).data(), "hand_l");
    CHECK(std::any_of(Mesh.Positions.begin(), Mesh.Positions.end(), [&](FVec At) { return (At - Hand).Length() < 6; }));
}

void TestRefusals(FFused Fused) {
    const auto Refusal = [&] {
        FSession Session;
        FImported Result;
        CHECK(!Import(Session, {Fused.Source}, Fused.Settings, Result) && !Session.bCancelled);
        return Session.Error;
    };
    Fused.Settings.bFace = false;
    Fused.Settings.Levels = {Levels[1], Levels[0]};
    CHECK(Mentions(Refusal(), "fewer than the one before"));
    Fused.Settings.Levels = {{50}};
    CHECK(Mentions(Refusal(), "too small for the skeleton"));
    Fused.Settings = {};
    Fused.Settings.bOpenFace = true;
    Fused.Source.Looks = {};
    std::erase_if(Fused.Source.Triangles,
                  [&](const FSource::FTriangle& Own) { return Fused.Source.Positions[Own.Vertices[0]].Z > 130; });
    CHECK(Mentions(Refusal(), "no face to open"));
}

}

void TestRemesh(const std::string& Path, const FImported& Modelled) {
    const FFused Fused = Load(Path);
    TestAdvice(Fused, Modelled);
    TestPin(Fused, TestEverything(Fused));
    TestReplacing(Fused);
    TestRefusals(Fused);
}
