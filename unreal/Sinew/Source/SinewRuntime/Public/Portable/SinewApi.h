// The C library, reached through a table so that it needs no import library. Nothing under Portable/ uses the engine.
#pragma once

#ifdef SINEWRUNTIME_API
#include "HAL/Platform.h"
#else
#define SINEWRUNTIME_API
#endif

#include <functional>
#include <string>

#include "sinew.h"

// clang-format off
#define SINEW_FUNCTIONS(X) \
    X(get_library_info) X(status_name) \
    X(context_options_default) X(context_create) X(context_destroy) X(context_get_message) \
    X(job_poll) X(job_wait) X(job_destroy) X(job_get_message) X(job_get_warnings) X(job_get_summary) \
    X(rig_options_default) X(rig_start) X(skin_options_default) X(transfer_start) X(job_get_joints) X(job_get_weights) \
    X(face_options_default) X(face_start) X(job_get_face_summary) X(job_get_shapes) X(job_get_shape_offsets) \
    X(face_get_name) X(face_find_shape) X(face_mix) X(capture_start) X(job_get_capture) \
    X(face_open_start) X(face_find_sealed_start) X(lods_start) X(job_get_copy) X(job_get_report) \
    X(bake_start) X(job_get_blob) X(untangle_options_default) X(untangle_start) X(job_get_clip) \
    X(gaits_start) X(retarget_start) X(follow_options_default) X(follow_start) X(job_get_new_clip) \
    X(character_load) X(character_destroy) X(character_get_info) X(character_get_springs) \
    X(character_get_capsules) X(character_get_limits) X(instance_create) X(instance_destroy) X(step)
// clang-format on

namespace Sinew {

struct FApi {
#define SINEW_FIELD(Name) decltype(&sinew_##Name) Name = nullptr;
    SINEW_FUNCTIONS(SINEW_FIELD)
#undef SINEW_FIELD
};

// Fills the table from the library at Path. Find looks up its symbols, and is empty if it could not be opened.
SINEWRUNTIME_API bool LoadApi(const std::string& Path, const std::function<void*(const char*)>& Find);

// Null unless LoadApi worked.
SINEWRUNTIME_API const FApi* Api();

// Why Api is null, and what to do about it.
SINEWRUNTIME_API std::string ApiError();

// A struct of the C API, zeroed and with its size set.
template <typename T> T Sized() {
    T Value{};
    Value.size = sizeof(T);
    return Value;
}

// Calls a function of the C API that returns text, given all but its last three arguments.
template <typename F, typename... A> std::string TextOf(F Function, A... Arguments) {
    size_t Length = 0;
    Function(Arguments..., nullptr, 0, &Length);
    std::string Text(Length + 1, '\0');
    Function(Arguments..., Text.data(), Text.size(), &Length);
    return Text.c_str();
}

// A context in Unreal's space: Z up, facing +Y as the Mannequin does, left-handed, in centimetres.
class SINEWRUNTIME_API FContext {
public:
    // Zero threads means one for each core.
    explicit FContext(uint32_t Threads);
    ~FContext();
    FContext(const FContext&) = delete;
    FContext& operator=(const FContext&) = delete;

    // Why a call on it returned Status.
    std::string Explain(SinewStatus Status) const;

    // Null if the library is missing.
    SinewContext Handle{};
};

}
