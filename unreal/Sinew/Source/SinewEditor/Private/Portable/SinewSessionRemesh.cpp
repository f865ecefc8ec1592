// The session's jobs that change a mesh.
#include "Portable/SinewSession.h"

namespace Sinew {

bool FSession::ReadCopies(const FMesh& Source, std::vector<FSlot>& Slots, std::vector<FMesh>& Copies) {
    SinewSummary Summary = Sized<SinewSummary>();
    if (!Check(Api()->job_get_summary(Job, &Summary))) return false;
    Copies.clear();
    for (size_t Index = 0; Index < Summary.copy_count; ++Index) {
        SinewCopy Copy = Sized<SinewCopy>();
        if (!Check(Api()->job_get_copy(Job, Index, &Copy))) return false;
        Copies.push_back(MeshOf(Copy, Source, Slots));
    }
    return true;
}

bool FSession::RunPainted(decltype(FApi::face_open_start) Function, const FMesh& Mesh, const FBones& Bones,
                          const std::vector<FSlot>& Slots, const FFaceSettings& Settings) {
    SinewFaceOptions Options;
    Api()->face_options_default(&Options, sizeof Options);
    Options.edits = Settings.Edits.empty() ? nullptr : Settings.Edits.c_str();
    Options.visemes = Settings.bVisemes;
    return Run([&](SinewJob* Out) {
        return Function(Context.Handle, FApiMesh(Mesh, Bones).Get(), FApiSurface(Mesh, Slots).Get(), &Options, Out);
    });
}

bool FSession::OpenFace(FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings, std::vector<FSlot>& Slots) {
    const FMesh Source = Unwelded(Mesh);
    std::vector<FMesh> Copies;
    // The copy has the shapes already. Reading them again says why any is empty.
    if (!IsReady() || !RunPainted(Api()->face_open_start, Source, Bones, Slots, Settings) ||
        !ReadCopies(Source, Slots, Copies) || !ReadShapes(Copies[0])) {
        return false;
    }
    Mesh = std::move(Copies[0]);
    return true;
}

bool FSession::AdviseOpening(const FMesh& Mesh, const FBones& Bones, const FFaceSettings& Settings,
                             const std::vector<FSlot>& Slots) {
    if (!IsReady()) return false;
    if (!RunPainted(Api()->face_find_sealed_start, Unwelded(Mesh), Bones, Slots, Settings)) {
        // There is no face, or the edits do not suit it, and making the morph targets says so next.
        Error.clear();
        return !bCancelled;
    }
    std::string Text = TextOf(Api()->job_get_report, Job);
    std::erase_if(Text, [](char Letter) { return Letter == ' ' || Letter == '\n'; });
    const auto Lacks = [&](const char* What) { return Text.find(std::string(What) + ":true") != std::string::npos; };
    const bool bEyes = Lacks("\"eyes\""), bMouth = Lacks("\"mouth\"");
    if (bEyes || bMouth) {
        Warn(std::string(!bEyes   ? "the head has no mouth that can open: if it is to talk"
                         : bMouth ? "the eyes are only painted on, and the lips are sealed: if it is to blink or talk"
                                  : "the eyes are only painted on: if it is to blink") +
             ", rig its static mesh with Open Face");
    }
    return true;
}

bool FSession::Simplify(const FMesh& Mesh, const FBones& Bones, const std::vector<FLevel>& Levels, bool bSplitHead,
                        std::vector<FSlot>& Slots, std::vector<FMesh>& Copies) {
    std::vector<SinewLevel> Wanted;
    for (const FLevel& Level : Levels) {
        Wanted.push_back({sizeof(SinewLevel), Level.Triangles, Level.Influences, Level.bDropFingers, Level.bDropTwist,
                          Level.bDropFace});
    }
    const SinewLodOptions Options{sizeof Options, Wanted.data(), Wanted.size(), bSplitHead};
    const FMesh Source = Unwelded(Mesh);
    const auto Start = [&](SinewJob* Out) {
        return Api()->lods_start(Context.Handle, FApiMesh(Source, Bones).Get(), FApiSurface(Source, {}).Get(), &Options,
                                 Out);
    };
    return IsReady() && Run(Start) && ReadCopies(Source, Slots, Copies);
}

}
