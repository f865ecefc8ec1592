// The library's jobs, run to their end while the caller's progress bar stays alive.
#pragma once

#include "Portable/SinewClip.h"
#include "Portable/SinewSurface.h"

namespace Sinew {

struct FFaceSettings {
    // The text of an edits file, or empty.
    std::string Edits;
    bool bVisemes = false;
    // Makes ARKit's shapes again even if the mesh has them.
    bool bOverwrite = false;
};

// As in SinewLevel.
struct FLevel {
    uint32_t Triangles = 0, Influences = 0;
    bool bDropFingers = false, bDropTwist = false, bDropFace = false;
};

struct FUntangleSettings {
    // In centimetres.
    float Margin = 0;
    bool bRealtime = false;
    bool bKeepContacts = true;
};

struct FGaitSettings {
    // Whether a body with no legs swims or slithers.
    uint32_t Plan = SINEW_PLAN_AUTO;
    bool bRootMotion = false;
};

struct FRetargetSettings {
    // Clips of other skeletons, each with its bones.
    std::vector<std::pair<FBones, FClip>> Sources;
    // A file with more, and the one to take from it. Either may be empty.
    std::string File, Only;
    bool bInPlace = false, bPlantFeet = true, bUntangle = false;
};

// As in SinewVideo and SinewFollowOptions.
struct FFollowSettings {
    std::string Path, Name, Ffmpeg;
    float Rate = 0, Smoothing = 1, FieldOfView = 0;
    FVec CameraPosition, CameraForward, CameraUp;
};

// Each job returns false, and sets Error or bCancelled, if it gave nothing.
class FSession {
public:
    // It is called on the caller's thread some 30 times a second, with a fraction that never goes back. False cancels.
    using FReport = std::function<bool(float Fraction, const char* Stage)>;

    explicit FSession(FReport InReport = {}) : Report(std::move(InReport)) {}

    // The next jobs take the bar from where it is to this fraction.
    void Until(float Fraction) { Goal = Fraction; }

    // Sets the bones and the mesh's weights. Bones that it is given count as a rig that the mesh has.
    bool Rig(FMesh& Mesh, FBones& Bones, const SinewRigOptions& Options, SinewSummary& Summary);
    bool Transfer(const FMesh& From, const FBones& Bones, FMesh& To);
    // Sets the mesh's NewMorphs.
    bool Face(FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings);
    // Replaces a mesh that has no morph targets by one whose face is open, with its NewMorphs.
    bool OpenFace(FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings, std::vector<FSlot>& Slots);
    // Warns if the face needs that. Only cancelling makes it false.
    bool AdviseOpening(const FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings,
                       const std::vector<FSlot>& Slots);
    // Sets Copies to the levels, after the full mesh if its head is split off.
    bool Simplify(const FMesh& Mesh, const FBones& Bones, const std::vector<FLevel>& Levels, bool bSplitHead,
                  std::vector<FSlot>& Slots, std::vector<FMesh>& Copies);
    bool Bake(const FMesh& Mesh, const FBones& Bones, std::vector<uint8_t>& Blob);
    // Corrects the poses, and lists the bones that it turned as the clip's Tracks.
    bool Untangle(const FMesh& Mesh, const FBones& Bones, const FUntangleSettings& Settings, FClip& Clip);
    // These three set Clips to new ones, of the mesh's bones.
    bool Gaits(const FMesh& Mesh, const FBones& Bones, const FGaitSettings& Settings, std::vector<FClip>& Clips);
    bool Retarget(const FMesh& Mesh, const FBones& Bones, const FRetargetSettings& Settings, std::vector<FClip>& Clips);
    bool Follow(const FMesh& Mesh, const FBones& Bones, const FFollowSettings& Settings, std::vector<FClip>& Clips);
    // Reads a Live Link Face CSV file as curves, at the app's 60 frames a second.
    bool ReadTake(const uint8_t* Bytes, size_t Length, FClip& Clip);
    // Repeats a take's curves for the morph targets that spell a shape in another way. It warns if none is a shape.
    void MatchTake(const std::vector<std::string>& Morphs, FClip& Clip);

    bool Fail(const std::string& Cause);
    // Turns the failure of a step that the result can do without into a warning. False if it was cancelled.
    bool Forgive(const std::string& Loss);
    void Warn(const std::string& Warning);

    std::string Error;
    bool bCancelled = false;
    std::vector<std::string> Warnings;

private:
    using FClipStart = std::function<SinewStatus(const SinewMesh*, SinewJob*)>;

    bool IsReady();
    // Starts a job and waits for it. It stays in Job until the next one starts.
    bool Run(const std::function<SinewStatus(SinewJob*)>& Start);
    bool Check(SinewStatus Status);
    bool ReadWeights(FMesh& Mesh, SinewSummary& Summary);
    bool ReadShapes(FMesh& Mesh);
    bool ReadCopies(const FMesh& Source, std::vector<FSlot>& Slots, std::vector<FMesh>& Copies);
    bool RunPainted(decltype(FApi::face_open_start) Function, const FMesh& Mesh, const FBones& Bones,
                    const std::vector<FSlot>& Slots, const FFaceSettings& Settings);
    bool MakeClips(const FMesh& Mesh, const FBones& Bones, const FClipStart& Start, std::vector<FClip>& Clips);

    FContext Context{0};
    SinewJob Job{};
    FReport Report;
    float Done = 0, Goal = 1;
};

}
