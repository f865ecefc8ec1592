//! Compiles the C program in `tests/c`, and runs it on the shared library.
#![cfg(unix)]

mod abi;
#[path = "../../../tests/tiny_models.rs"]
mod tiny_models;

use std::{env, fs, path::Path, process::Command};

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?} cannot start: {cause}"));
    let printed = [output.stdout, output.stderr].concat();
    // The program prints only failures, so any output at all is one, or comes from the library.
    assert!(
        output.status.success() && printed.is_empty(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&printed)
    );
}

#[test]
fn the_c_program_passes_and_the_library_prints_nothing() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let scratch = tempfile::tempdir().unwrap();
    use tiny_models::{Habit, UNIRIG_SKELETON, UNIRIG_SKIN};
    tiny_models::write(&scratch.path().join("models"), &[UNIRIG_SKELETON, UNIRIG_SKIN], Habit::Ends);
    fs::copy(root.join("rust/runtime/tests/fixtures/hero-v1.sinew"), scratch.path().join("hero-v1.sinew")).unwrap();
    fs::copy(root.join("tests/c/stride.bvh"), scratch.path().join("stride.bvh")).unwrap();
    fs::copy(root.join("weights/rigger-1.safetensors"), scratch.path().join("house.safetensors")).unwrap();
    let program = scratch.path().join("c-api");
    let files = fs::read_dir(root.join("tests/c")).unwrap().map(|entry| entry.unwrap().path());
    run(Command::new(env::var_os("CC").unwrap_or("cc".into()))
        .args(["-std=c99", "-O1", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror", "-I"])
        .arg(root.join("include"))
        .args(files.filter(|path| path.extension().is_some_and(|extension| extension == "c")))
        .args(["-ldl", "-lm", "-pthread", "-o"])
        .arg(&program));
    let library = env::current_exe().unwrap().with_file_name(format!("libsinew{}", env::consts::DLL_SUFFIX));
    run(Command::new(program).arg(library).current_dir(scratch.path()));
}
