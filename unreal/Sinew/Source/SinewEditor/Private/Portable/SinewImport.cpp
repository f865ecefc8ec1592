#include "Portable/SinewImport.h"

#include <cctype>
#include <iterator>

#include "Portable/SinewBind.h"

namespace Sinew {
namespace {

// A mesh stands on the origin if its soles and its hips are within these shares of its height from it.
constexpr float OnFloor = 0.01f, OverOrigin = 0.15f;
constexpr size_t MostLevels = 7;

FVec VectorOf(uint32_t Axis) {
    const FVec Axes[] = {AlongX, AlongY, AlongZ};
    return Axes[(Axis - SINEW_AXIS_POSITIVE_X) / 2 % 3] * (Axis % 2 == SINEW_AXIS_POSITIVE_X % 2 ? 1.0f : -1.0f);
}

// Stands the mesh on the origin, facing +Y and as tall as asked. False if it is so already.
bool FindStance(const FMesh& Mesh, const FBones& Bones, const SinewSummary& Found, float Height, FAffine& Stance) {
    const FVec Up = VectorOf(Found.up), Forward = VectorOf(Found.forward), Left = Forward.Cross(Up);
    const auto [Floor, Top] = Mesh.Extent(Up);
    const FVec Hips = RestPlaces(Bones)[std::max(FindBone(Bones, &FBone::Role, "hips"), 0)].Position;
    // A creature's hips are far behind its middle.
    const float Middle = Found.plan == SINEW_PLAN_BIPED
                             ? Hips.Dot(Forward)
                             : (Mesh.Extent(Forward).first + Mesh.Extent(Forward).second) / 2;
    FVec Shift{-Hips.Dot(Left), -Middle, -Floor};
    if (std::hypot(Shift.X, Shift.Y) < OverOrigin * (Top - Floor)) Shift.X = Shift.Y = 0;
    if (std::abs(Floor) < OnFloor * (Top - Floor)) Shift.Z = 0;

    const float Scale = Height > 0 ? Height / (Top - Floor) : 1;
    const auto Image = [&](FVec Axis) { return FVec{Axis.Dot(Left), Axis.Dot(Forward), Axis.Dot(Up)} * Scale; };
    Stance = {Image(AlongX), Image(AlongY), Image(AlongZ), Shift * Scale};
    return Found.up != SINEW_AXIS_POSITIVE_Z || Found.forward != SINEW_AXIS_POSITIVE_Y || Scale != 1 ||
           Shift.Length() > 0;
}

bool RigFirstLod(FSession& Session, const FImportSettings& Settings, FImported& Result) {
    FMesh& Mesh = Result.Lods[0];
    const bool bBinds = !Settings.Skeleton.empty();
    SinewRigOptions Options;
    Api()->rig_options_default(&Options, sizeof Options);
    Options.names = SINEW_NAMES_UNREAL;
    Options.plan = Settings.Plan;
    Options.up = Settings.Up;
    Options.forward = Settings.Forward;
    Options.twist = Settings.bTwist;
    Options.attachments = Settings.bChains;
    Options.max_bones = bBinds ? 0 : Settings.MaxBones;
    Options.influences = Settings.Influences;

    // Only a rig says how the mesh lies. Edits wait until it stands, so that their points are those that the user sees.
    SinewSummary Found;
    Session.Until(0.15f);
    if (!Session.Rig(Mesh, Result.Bones, Options, Found)) return false;
    FAffine Stance;
    const bool bMoves = FindStance(Mesh, Result.Bones, Found, Settings.Height, Stance);
    if (bMoves) {
        for (FMesh& Lod : Result.Lods) Lod.Deform([&](size_t) { return Stance; });
        Options.up = SINEW_AXIS_POSITIVE_Z;
        Options.forward = SINEW_AXIS_POSITIVE_Y;
    }
    if (bMoves || bBinds || !Settings.Edits.empty()) {
        Options.edits = Settings.Edits.empty() ? nullptr : Settings.Edits.c_str();
        Session.Warnings.clear();
        Result.Bones.clear();
        Session.Until(0.3f);
        if (!(bBinds ? Bind(Session, Mesh, Settings.Skeleton, Options, Result.Bones, Found)
                     : Session.Rig(Mesh, Result.Bones, Options, Found))) {
            return false;
        }
    }
    Result.bHumanoid = Found.humanoid != 0;
    return true;
}

// The library would say so too, but only after rigging.
bool AreValid(const std::vector<FLevel>& Levels) {
    for (size_t At = 0; At < Levels.size(); ++At) {
        if (At >= MostLevels || Levels[At].Triangles == 0 || Levels[At].Influences > MostInfluences ||
            (At > 0 && Levels[At].Triangles >= Levels[At - 1].Triangles)) {
            return false;
        }
    }
    return true;
}

bool MakeFaces(FSession& Session, const FImportSettings& Settings, FImported& Result) {
    const FFaceSettings Face{Settings.Edits, Settings.bVisemes};
    if (!Settings.bOpenFace) {
        Session.Until(0.5f);
        return Session.AdviseOpening(Result.Lods[0], Result.Bones, Face, Result.Slots) &&
               (AddFaces(Session, Result.Lods, Result.Bones, Face, 0.5f, 0.62f) ||
                Session.Forgive("it has no morph targets"));
    }
    for (size_t Lod = 0; Lod < Result.Lods.size(); ++Lod) {
        Session.Until(0.45f + 0.17f * static_cast<float>(Lod + 1) / static_cast<float>(Result.Lods.size()));
        if (Session.OpenFace(Result.Lods[Lod], Result.Bones, Face, Result.Slots)) continue;
        if (Lod == 0 || !Session.Forgive("LOD " + std::to_string(Lod) + " has no morph targets")) return false;
    }
    return true;
}

// Whether each bone, or any below it, has weight.
std::vector<bool> Carrying(const FMesh& Mesh, const FBones& Bones) {
    std::vector<bool> Carries(Bones.size());
    for (size_t Slot = 0; Slot < Mesh.Weights.size(); ++Slot) {
        if (Mesh.Weights[Slot] > 0) Carries[Mesh.WeightBones[Slot]] = true;
    }
    for (size_t Bone = Bones.size(); Bone-- > 0;) {
        if (Carries[Bone] && Bones[Bone].Parent >= 0) Carries[Bones[Bone].Parent] = true;
    }
    return Carries;
}

// The topmost bones whose weight a level has dropped. One that never had any, such as a weapon's, stays.
std::vector<int> DroppedBones(const FBones& Bones, const FMesh& Full, const FMesh& Light, const FLevel& Level) {
    const std::vector<bool> Before = Carrying(Full, Bones), After = Carrying(Light, Bones);
    std::vector<int> Dropped;
    for (int Bone = 1; Bone < static_cast<int>(Bones.size()); ++Bone) {
        const FBone& Own = Bones[Bone];
        const auto IsBelow = [&](const char* Role) {
            return IsUnder(Bones, Own.Parent, FindBone(Bones, &FBone::Role, Role));
        };
        const bool bAsked = Own.Kind == SINEW_JOINT_KIND_TWIST || Own.Role.find("twist") != std::string::npos
                                ? Level.bDropTwist
                            : IsBelow("left_hand") || IsBelow("right_hand")
                                ? Level.bDropFingers
                                : Level.bDropFace && IsBelow("head") && Own.Kind != SINEW_JOINT_KIND_SPRING;
        const auto IsAbove = [&](int Other) { return IsUnder(Bones, Bone, Other); };
        if (bAsked && Before[Bone] && !After[Bone] && std::none_of(Dropped.begin(), Dropped.end(), IsAbove))
            Dropped.push_back(Bone);
    }
    return Dropped;
}

bool MakeLevels(FSession& Session, const FImportSettings& Settings, FImported& Result) {
    std::vector<FMesh> Lods, Copies;
    for (FMesh& Own : Result.Lods) {
        if (!Session.Simplify(Own, Result.Bones, Settings.Levels, Settings.bSplitHead, Result.Slots, Copies))
            return false;
        const size_t First = Settings.bSplitHead ? 1 : 0;
        for (size_t Level = 0; Level < Settings.Levels.size(); ++Level) {
            Copies[First + Level].DroppedBones =
                DroppedBones(Result.Bones, Own, Copies[First + Level], Settings.Levels[Level]);
        }
        if (!Settings.bReplaceFullMesh || Settings.Levels.empty()) Lods.push_back(std::move(First ? Copies[0] : Own));
        std::move(Copies.begin() + First, Copies.end(), std::back_inserter(Lods));
    }
    Result.Lods = std::move(Lods);
    return true;
}

}

FBones WithSprings(FBones Bones) {
    for (FBone& Bone : Bones) {
        // "J_Sec_HairBack01" gives " j sec hair back ", so that "chair" and "scapula" do not match.
        std::string Words = " ";
        bool bAfterLower = false;
        for (const unsigned char Letter : Bone.Name + " ") {
            if (bAfterLower && std::isupper(Letter)) Words += ' ';
            Words += std::isalpha(Letter) ? static_cast<char>(std::tolower(Letter)) : ' ';
            bAfterLower = std::islower(Letter) != 0;
        }
        for (const char* Word : {" hair ", " ponytail ", " twintail ", " braid ", " skirt ", " cape ", " cloak "}) {
            if (Bone.Parent >= 0 && Words.find(Word) != std::string::npos) Bone.Kind = SINEW_JOINT_KIND_SPRING;
        }
    }
    return Bones;
}

bool AddFaces(FSession& Session, std::vector<FMesh>& Lods, const FBones& Bones, const FFaceSettings& Settings,
              float From, float To) {
    for (size_t Lod = 0; Lod < Lods.size(); ++Lod) {
        Session.Until(From + (To - From) * static_cast<float>(Lod + 1) / static_cast<float>(Lods.size()));
        if (Session.Face(Lods[Lod], Bones, Settings)) continue;
        if (Lod == 0 || !Session.Forgive("LOD " + std::to_string(Lod) + " has no morph targets")) return false;
    }
    return true;
}

bool Import(FSession& Session, const std::vector<FSource>& Lods, const FImportSettings& Settings, FImported& Result) {
    if (!Api()) return Session.Fail(ApiError());
    if (Lods.empty() || Lods[0].Triangles.empty()) return Session.Fail("it has no source triangles");
    const std::string Fault = Settings.Skeleton.empty() ? "" : SkeletonFault(Settings.Skeleton);
    if (!Fault.empty()) return Session.Fail(Fault);
    if (!AreValid(Settings.Levels)) {
        return Session.Fail(
            "there can be " + std::to_string(MostLevels) +
            " Levels, and each needs some Triangles, fewer than the one before, and up to 8 Influences");
    }

    const FAffine Scale{AlongX * Settings.Scale.X, AlongY * Settings.Scale.Y, AlongZ * Settings.Scale.Z, {}};
    Result = {};
    Result.bMirrored = Scale.Mirrors();
    Result.Slots = Settings.Slots;
    Result.Slots.resize(Lods[0].Groups.size());
    for (size_t Group = 0; Group < Result.Slots.size(); ++Group) Result.Slots[Group].Name = Lods[0].Groups[Group];
    const bool bMakesLevels = !Settings.Levels.empty();
    for (const FSource& Source : Lods) {
        if (bMakesLevels && !Result.Lods.empty()) break;
        FMesh& Lod = Result.Lods.emplace_back(Source);
        Lod.Deform([&](size_t) { return Scale; });
        for (size_t At = 0; Result.bMirrored && At < Lod.Indices.size(); At += 3) {
            std::swap(Lod.Indices[At + 1], Lod.Indices[At + 2]);
            std::swap(Lod.Corners[At + 1], Lod.Corners[At + 2]);
        }
    }
    if (!RigFirstLod(Session, Settings, Result)) return false;
    if (Result.Lods.size() < Lods.size()) Session.Warn("its own coarser LODs are left out, since Levels are set");

    Session.Until(0.45f);
    for (size_t Lod = 1; Lod < Result.Lods.size(); ++Lod) {
        if (!Session.Transfer(Result.Lods[0], Result.Bones, Result.Lods[Lod])) return false;
    }
    if (Settings.bFace && !MakeFaces(Session, Settings, Result)) return false;
    if (!Settings.Skeleton.empty() && Settings.bMatchPose) MatchPose(Settings.Skeleton, Result.Bones, Result.Lods);

    // It comes after the pose, which a level without its fingers' bones could not take.
    Session.Until(0.7f);
    if ((bMakesLevels || Settings.bSplitHead) && !MakeLevels(Session, Settings, Result)) return false;
    if (std::any_of(Result.Lods.begin(), Result.Lods.end(), [](const FMesh& Lod) { return Lod.bUnwelded; })) {
        Result.bMirrored = false;
        for (FMesh& Lod : Result.Lods) {
            if (!Lod.bUnwelded) Weld(Lod = Unwelded(Lod));
        }
    }
    // What fits the first level fits the full mesh too, and takes a fraction of the time.
    const FMesh& Light = Result.Lods[bMakesLevels && !Settings.bReplaceFullMesh ? 1 : 0];

    Session.Until(0.72f);
    if (Settings.bGaits &&
        !Session.Gaits(Result.Lods[0], Result.Bones, {Settings.Plan, Settings.bRootMotion}, Result.Gaits) &&
        !Session.Forgive("it has no gaits")) {
        return false;
    }
    Session.Until(1);
    return !Settings.bCollision || Session.Bake(Light, Result.Bones, Result.Blob) ||
           Session.Forgive("it has no collision data or physics asset");
}

}
