// Runs the plugin's portable code on the real library. tests/unreal.sh builds it.
#include <dlfcn.h>

#include "check.h"

static void TestLoading(void* Library) {
    CHECK(!LoadApi("lib/sinew.dll", {}) && !Api() && Mentions(ApiError(), "lib/sinew.dll is missing"));
    FSession Session;
    FImported Result;
    CHECK(!Import(Session, {}, {}, Result) && Session.Error == ApiError());

    const auto Without = [&](std::string Lacking, void* Instead) {
        CHECK(!LoadApi("", [&](const char* Name) { return Name == Lacking ? Instead : dlsym(Library, Name); }) &&
              !Api());
        return ApiError();
    };
    const decltype(&sinew_get_library_info) Old = [](SinewLibraryInfo* Info) {
        Info->api_version = 2;
        return SINEW_STATUS_OK;
    };
    CHECK(Mentions(Without("sinew_step", nullptr), "lacks sinew_step"));
    CHECK(Mentions(Without("sinew_get_library_info", reinterpret_cast<void*>(Old)), "has API version 2"));
    CHECK(LoadApi("", [&](const char* Name) { return dlsym(Library, Name); }) || std::puts(ApiError().c_str()) < -1);
}

// LIBRARY SCRATCH SAMPLE [CHARACTER...], where SCRATCH has the sample fused.
int main(int Count, char** Arguments) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    CHECK(Count >= 4);
    void* const Library = dlopen(Arguments[1], RTLD_NOW);
    CHECK(Library || std::puts(dlerror()) < -1);
    TestLoading(Library);
    for (int Index = 3; Index < Count; ++Index) {
        std::puts(Arguments[Index]);
        FImported Character;
        const FSource Source = TestAgainstGlb(Library, Arguments[Index], Arguments[2], Character);
        if (Index > 3) continue;
        TestImport(Source, Character);
        TestRemesh(std::string(Arguments[2]) + "/fused/character.glb", Character);
        TestBinding(Source);
        TestFrames(Character);
        TestMotion(Character, Arguments[2]);
    }
}
