//! `include/sinew.h` is what cbindgen makes of this crate, and the C# bindings are made from that.

mod csharp;

use std::{env, fs, path::Path};

#[test]
fn the_committed_header_has_not_drifted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    // In the order that the manual reads.
    let modules = [
        "status",
        "context",
        "types",
        "options",
        "start",
        "jobs",
        "folder",
        "results",
        "humanoid",
        "face/mod",
        "remesh",
        "bones",
        "collision",
        "motion",
        "export",
        "springs",
        "characters",
        "shapes",
        "instances",
    ];
    let builder = modules
        .iter()
        .fold(cbindgen::Builder::new(), |builder, name| builder.with_src(root.join(format!("src/{name}.rs"))));
    let mut generated = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut generated);
    let generated = String::from_utf8(generated).unwrap();
    for (file, text) in
        [("include/sinew.h", &generated), ("unity/Runtime/Core/Native.g.cs", &csharp::bindings(&generated))]
    {
        let path = root.join("../..").join(file);
        if env::var_os("SINEW_UPDATE_HEADER").is_some() {
            fs::write(&path, text).unwrap();
        }
        let committed = fs::read_to_string(path).unwrap();
        assert!(committed.lines().eq(text.lines()), "{file} is stale: run this test with SINEW_UPDATE_HEADER=1");
    }

    let files = ["src", "src/face"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let sources = files.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let exported: usize = sources.map(|source| source.matches("no_mangle").count()).sum();
    assert_eq!(generated.matches("\nSinewStatus sinew_").count(), exported, "a module is missing from the list above");
}
