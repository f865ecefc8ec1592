#include "Portable/SinewSession.h"

#include <cstring>

#include "Portable/SinewFace.h"

namespace Sinew {
namespace {

constexpr uint32_t PollMilliseconds = 30;
constexpr double TakeRate = 60;
// A longer take is a slip in its timecodes, and its curves would fill the memory.
constexpr float LongestTake = 4 * 3600;

// Live Link Face's own names for them.
const char* const TurnNames[SINEW_TURN_COUNT] = {"HeadYaw",     "HeadPitch",     "HeadRoll",
                                                 "LeftEyeYaw",  "LeftEyePitch",  "LeftEyeRoll",
                                                 "RightEyeYaw", "RightEyePitch", "RightEyeRoll"};

FBone BoneOf(const SinewJoint& Joint) {
    FBone Bone;
    Bone.Name = Joint.name;
    Bone.Parent = Joint.parent;
    Bone.Rest = FPlace{FVec::Of(Joint.local_position), FRot::Of(Joint.local_rotation)}.Transform();
    Bone.Role = Joint.role ? Joint.role : "";
    Bone.Kind = Joint.kind;
    Bone.bWeightless = Joint.weightless != 0;
    Bone.bHasTail = Joint.has_tail != 0;
    Bone.Tail = FRot::Of(Joint.rotation).Inverse() * (FVec::Of(Joint.tail) - FVec::Of(Joint.position));
    return Bone;
}

// The app drops frames, so its times are uneven.
std::vector<float> Resample(const std::vector<float>& Times, const float* Values, size_t Stride, size_t KeyCount) {
    std::vector<float> Keys;
    for (size_t Before = 0; Keys.size() < KeyCount;) {
        const double Time = static_cast<double>(Keys.size()) / TakeRate;
        while (Before + 1 < Times.size() && Times[Before + 1] <= Time) ++Before;
        const size_t After = std::min(Before + 1, Times.size() - 1);
        const double Share = After == Before ? 0 : (Time - Times[Before]) / (Times[After] - Times[Before]);
        Keys.push_back(static_cast<float>(Values[Before * Stride] * (1 - Share) + Values[After * Stride] * Share));
    }
    return Keys;
}

}

bool FSession::Fail(const std::string& Cause) {
    Error = Cause;
    return false;
}

void FSession::Warn(const std::string& Warning) {
    if (std::find(Warnings.begin(), Warnings.end(), Warning) == Warnings.end()) Warnings.push_back(Warning);
}

bool FSession::Forgive(const std::string& Loss) {
    if (bCancelled) return false;
    Warn(Loss + ": " + Error);
    Error.clear();
    return true;
}

bool FSession::IsReady() { return Api() ? !bCancelled : Fail(ApiError()); }

bool FSession::Check(SinewStatus Status) { return Status == SINEW_STATUS_OK || Fail(Context.Explain(Status)); }

bool FSession::Run(const std::function<SinewStatus(SinewJob*)>& Start) {
    if (Job.id) Api()->job_destroy(Job);
    if (!Check(Start(&Job))) return false;
    const float From = Done;
    SinewStatus Status = SINEW_STATUS_PENDING;
    while (Status == SINEW_STATUS_PENDING) {
        Api()->job_wait(Job, PollMilliseconds);
        SinewProgress Progress = Sized<SinewProgress>();
        Status = Api()->job_poll(Job, &Progress);
        Done = std::max(Done, From + (Goal - From) * Progress.fraction);
        // The context stops the job when the session ends.
        bCancelled = Report && !Report(Done, Progress.stage);
        if (bCancelled) return false;
    }
    if (Status != SINEW_STATUS_OK) return Fail(TextOf(Api()->job_get_message, Job));

    const std::string Lines = TextOf(Api()->job_get_warnings, Job);
    for (size_t First = 0, End; (End = Lines.find('\n', First)) != std::string::npos; First = End + 1) {
        Warn(Lines.substr(First, End - First));
    }
    return true;
}

bool FSession::ReadWeights(FMesh& Mesh, SinewSummary& Summary) {
    Summary = Sized<SinewSummary>();
    if (!Check(Api()->job_get_summary(Job, &Summary))) return false;
    Mesh.Influences = Summary.influences;
    Mesh.WeightBones.resize(Summary.vertex_count * Summary.influences);
    Mesh.Weights.resize(Mesh.WeightBones.size());
    return Check(Api()->job_get_weights(Job, Mesh.WeightBones.data(), Mesh.Weights.data(), Mesh.Weights.size()));
}

bool FSession::Rig(FMesh& Mesh, FBones& Bones, const SinewRigOptions& Options, SinewSummary& Summary) {
    const auto Start = [&](SinewJob* Out) {
        return Api()->rig_start(Context.Handle, FApiMesh(Mesh, Bones).Get(), &Options, Out);
    };
    if (!IsReady() || !Run(Start) || !ReadWeights(Mesh, Summary)) return false;
    std::vector<SinewJoint> Joints(Summary.joint_count);
    if (!Check(Api()->job_get_joints(Job, Joints.data(), Joints.size(), sizeof(SinewJoint)))) return false;
    Bones.clear();
    for (const SinewJoint& Joint : Joints) Bones.push_back(BoneOf(Joint));
    return true;
}

bool FSession::Transfer(const FMesh& From, const FBones& Bones, FMesh& To) {
    if (!IsReady()) return false;
    SinewSkinOptions Options;
    Api()->skin_options_default(&Options, sizeof Options);
    Options.influences = static_cast<uint32_t>(From.Influences);
    const auto Start = [&](SinewJob* Out) {
        return Api()->transfer_start(Context.Handle, FApiMesh(From, Bones).Get(), FApiMesh(To, {}).Get(), &Options,
                                     Out);
    };
    SinewSummary Summary;
    return Run(Start) && ReadWeights(To, Summary);
}

bool FSession::Face(FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings) {
    if (!IsReady()) return false;
    const std::vector<SinewMorph> Given = ApiMorphs(Mesh.Morphs);
    const std::vector<uint8_t> Overwrite(SINEW_SHAPE_COUNT, Settings.bOverwrite);
    SinewFaceOptions Options;
    Api()->face_options_default(&Options, sizeof Options);
    Options.morphs = Given.data();
    Options.morph_count = Given.size();
    Options.edits = Settings.Edits.empty() ? nullptr : Settings.Edits.c_str();
    Options.overwrite = Overwrite.data();
    Options.visemes = Settings.bVisemes;
    const auto Start = [&](SinewJob* Out) {
        return Api()->face_start(Context.Handle, FApiMesh(Mesh, Bones).Get(), &Options, Out);
    };
    return Run(Start) && ReadShapes(Mesh);
}

bool FSession::ReadShapes(FMesh& Mesh) {
    SinewFaceSummary Summary = Sized<SinewFaceSummary>();
    if (!Check(Api()->job_get_face_summary(Job, &Summary))) return false;
    std::vector<SinewFaceShape> Shapes(Summary.shape_count);
    if (!Check(Api()->job_get_shapes(Job, Shapes.data(), Shapes.size(), sizeof(SinewFaceShape)))) return false;

    std::vector<FMorph> Made;
    for (size_t Index = 0; Index < Shapes.size(); ++Index) {
        const SinewFaceShape& Shape = Shapes[Index];
        if (Shape.source == SINEW_SHAPE_SOURCE_KEPT) continue;
        const size_t Rows = Shape.vertex_count;
        Made.push_back({Shape.name, std::vector<uint32_t>(Rows), std::vector<FVec>(Rows)});
        if (*Shape.reason) Warn(std::string(Shape.name) + " moves nothing: " + Shape.reason);
        float* const Offsets = reinterpret_cast<float*>(Made.back().Offsets.data());
        if (Rows &&
            !Check(Api()->job_get_shape_offsets(Job, Index, Made.back().Vertices.data(), Offsets, nullptr, Rows))) {
            return false;
        }
    }
    Mesh.NewMorphs = std::move(Made);
    return true;
}

bool FSession::Bake(const FMesh& Mesh, const FBones& Bones, std::vector<uint8_t>& Blob) {
    const auto Start = [&](SinewJob* Out) {
        return Api()->bake_start(Context.Handle, FApiMesh(Mesh, Bones).Get(), nullptr, Out);
    };
    size_t Length = 0;
    if (!IsReady() || !Run(Start) || !Check(Api()->job_get_blob(Job, nullptr, 0, &Length))) return false;
    Blob.resize(Length);
    return Check(Api()->job_get_blob(Job, Blob.data(), Blob.size(), &Length));
}

bool FSession::Untangle(const FMesh& Mesh, const FBones& Bones, const FUntangleSettings& Settings, FClip& Clip) {
    if (!IsReady()) return false;
    float Longest = 0;
    for (const FVec& Axis : {AlongX, AlongY, AlongZ}) {
        Longest = std::max(Longest, Mesh.Extent(Axis).second - Mesh.Extent(Axis).first);
    }
    SinewUntangleOptions Options;
    Api()->untangle_options_default(&Options, sizeof Options);
    Options.solver = Settings.bRealtime ? SINEW_SOLVER_REALTIME : SINEW_SOLVER_EXACT;
    Options.margin = Longest > 0 ? Settings.Margin / Longest : 0;
    Options.free_contacts = !Settings.bKeepContacts;

    const FApiClip Held(Clip, Bones);
    const SinewClip Given = Held.Get();
    const auto Start = [&](SinewJob* Out) {
        return Api()->untangle_start(Context.Handle, FApiMesh(Mesh, Bones).Get(), &Given, 1, &Options, Out);
    };
    std::vector<SinewTransform> Clean(Clip.Poses.size());
    if (!Run(Start) || !Check(Api()->job_get_clip(Job, 0, Clean.data(), Clean.size()))) return false;

    Clip.Tracks.clear();
    for (size_t Bone = 0; Bone < Bones.size(); ++Bone) {
        size_t At = Bone;
        while (At < Clean.size() && std::memcmp(&Clean[At], &Clip.Poses[At], sizeof Clean[0]) == 0) At += Bones.size();
        if (At < Clean.size()) Clip.Tracks.push_back(static_cast<int>(Bone));
    }
    Clip.Poses = std::move(Clean);
    return true;
}

bool FSession::ReadTake(const uint8_t* Bytes, size_t Length, FClip& Clip) {
    if (!Length) return Fail("the file is empty");
    const auto Start = [&](SinewJob* Out) { return Api()->capture_start(Context.Handle, Bytes, Length, Out); };
    size_t Count = 0;
    if (!IsReady() || !Run(Start) || !Check(Api()->job_get_capture(Job, nullptr, nullptr, nullptr, 0, &Count))) {
        return false;
    }
    if (!Count) return Fail("the take has no frames");
    std::vector<float> Times(Count), Weights(Count * SINEW_SHAPE_COUNT), Turns(Count * SINEW_TURN_COUNT);
    if (!Check(Api()->job_get_capture(Job, Times.data(), Weights.data(), Turns.data(), Count, &Count))) return false;
    if (Times.back() > LongestTake) return Fail("the take's timecodes span over four hours");

    Clip = {};
    Clip.Rate = TakeRate;
    // An AnimSequence has at least one frame, and so two keys.
    Clip.KeyCount = std::max<size_t>(static_cast<size_t>(std::lround(Times.back() * TakeRate)) + 1, 2);
    const std::vector<std::string> Names = FaceNames(SINEW_FACE_SET_ARKIT);
    for (size_t Shape = 0; Shape < Names.size(); ++Shape) {
        Clip.Curves.push_back({Names[Shape], Resample(Times, &Weights[Shape], SINEW_SHAPE_COUNT, Clip.KeyCount)});
    }
    for (size_t Turn = 0; Turn < SINEW_TURN_COUNT; ++Turn) {
        Clip.Curves.push_back({TurnNames[Turn], Resample(Times, &Turns[Turn], SINEW_TURN_COUNT, Clip.KeyCount)});
    }
    return true;
}

void FSession::MatchTake(const std::vector<std::string>& Morphs, FClip& Clip) {
    bool bMoves = false;
    for (const std::string& Morph : Morphs) {
        const int Shape = FindShape(Morph.c_str());
        if (Shape < 0) continue;
        bMoves = true;
        const FClip::FCurve Curve = Clip.Curves[Shape];
        // A mesh with both spellings would move twice as far.
        const auto IsDriven = [&](const std::string& Name) { return IsSameName(Name, Curve.Name); };
        if (std::none_of(Morphs.begin(), Morphs.end(), IsDriven)) Clip.Curves.push_back({Morph, Curve.Values});
    }
    if (!bMoves) Warn("the mesh has none of ARKit's morph targets, so the take moves nothing until you use Add Face");
}

}
