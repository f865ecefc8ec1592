#!/bin/bash
# Checks the Unity package without Unity: tests/unity.sh [FOLDER], where FOLDER holds libsinew.so, sinew and sinew-tools
# (target/release by default). Needs the .NET SDK, Mono, rustc and a C compiler, and installs and downloads nothing.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
built=$(cd "${1:-${CARGO_TARGET_DIR:-$root/target}/release}" && pwd)
for file in libsinew.so sinew sinew-tools; do
    [ -f "$built/$file" ] || { echo "$built has no $file: run cargo build --release --workspace"; exit 1; }
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

# The SDK's compiler is called directly, which needs no project files and no NuGet.
sdk=$(dotnet --list-sdks | sed -n '$s/^\(.*\) \[\(.*\)\]$/\2\/\1/p')
runtime=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \([^ ]*\) .*/\1/p' | tail -n 1)
mono=$(dirname "$(command -v mono)")/../lib/mono
# Like Unity's, Mono's class library has .NET Standard 2.1 and nothing later. Unity compiles C# 9.
base=("$mono/4.5/"{mscorlib,System,System.Core,System.Numerics}.dll)
compile() {
    local name=$1
    shift
    dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -langversion:9 -warn:5 -warnaserror -optimize \
        -target:library -lib:"$scratch" "${base[@]/#/-r:}" -out:"$scratch/$name.dll" "$@"
}

echo "== the package's assemblies compile"
declarations=tests/unity/declarations
# Members with no body, and operators with no Equals, are what declarations are.
compile UnityEngine -nowarn:626,660,661,824 $declarations/{Math,Engine,Graphics,Animation,Gui}.cs
compile UnityEditor -nowarn:626,824 -r:UnityEngine.dll $declarations/{Editor,EditorGui,TestFramework}.cs
compile Sinew.Core -unsafe unity/Runtime/Core/*.cs
compile Sinew.Runtime -r:{UnityEngine,Sinew.Core}.dll unity/Runtime/*.cs
compile Sinew.Editor -r:{UnityEngine,UnityEditor,Sinew.Core,Sinew.Runtime}.dll unity/Editor/*.cs
compile Sinew.Extras -r:{UnityEngine,UnityEditor,Sinew.Core,Sinew.Runtime,Sinew.Editor}.dll \
    unity/Tests/Editor/*.cs unity/Samples~/Walk/Editor/*.cs
compile Host -target:exe -unsafe -r:Sinew.Core.dll tests/unity/host/*.cs unity/Samples~/Walk/Editor/Gait.cs
echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"Microsoft.NETCore.App\", \"version\": \"$runtime\"}}}" \
    >"$scratch/Host.runtimeconfig.json"

# host RUNTIME LIBRARY_FOLDER ARGUMENT...
host() { LD_LIBRARY_PATH=$2 "$1" "$scratch/Host.dll" "${@:3}"; }

echo "== sizes and offsets agree in Rust, C and C#"
host mono "" layout c "$root" >"$scratch/layout.c"
host mono "" layout rust "$root" >"$scratch/layout.rs"
"${CC:-cc}" -std=c99 -Wall -Werror -Iinclude "$scratch/layout.c" -o "$scratch/layout-c"
rustc --edition 2024 "$scratch/layout.rs" -o "$scratch/layout-rust"
"$scratch/layout-rust" >"$scratch/layout.txt"
"$scratch/layout-c" | diff "$scratch/layout.txt" -
for vm in dotnet mono; do host $vm "" layout csharp "$root" | diff "$scratch/layout.txt" -; done

echo "== a missing or mismatched library gives one message"
# refused FOLDER WORDS [C_FLAG...]
refused() {
    mkdir "$scratch/$1"
    [ $# -lt 3 ] || "${CC:-cc}" -shared -fPIC -Wall -Werror -Iinclude "${@:3}" tests/unity/wrong-library.c -o "$scratch/$1/libsinew.so"
    for vm in dotnet mono; do
        host $vm "$scratch/$1" problem >"$scratch/message"
        grep -q "$2.*restart Unity" "$scratch/message" && [ "$(wc -l <"$scratch/message")" = 1 ] || { cat "$scratch/message"; exit 1; }
    done
}
refused missing "is missing"
refused foreign "is not Sinew's" -DINTERFACE=0 -Dsinew_get_library_info=something_else
refused old "0.0.1 (interface 1), but this package needs" -DINTERFACE=1
refused small "small library" -DINTERFACE=SINEW_API_VERSION

for vm in dotnet mono; do
    echo "== the import and the frames, on $vm"
    host $vm "$built" test "$root" "$built/sinew" "$scratch"
done
echo "the Unity package is clean"
