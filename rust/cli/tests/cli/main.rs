//! The `sinew` program, run as a user runs it.

mod bad_input;
mod check;
mod completions;
mod export;
mod face;
mod faults;
mod folder;
mod models;
mod motion;
#[allow(dead_code)]
#[path = "../../../../tests/painted_bust.rs"]
mod painted_bust;
mod remesh;
mod rig;
mod skin;
#[path = "../../../../tests/tiny_models.rs"]
mod tiny_models;
mod untangle;
mod wild;

use std::{
    path::PathBuf,
    process::{Command, Output},
    sync::LazyLock,
};

use serde_json::Value;
use sinew::{
    Mesh,
    formats::{self, SourceRig},
};
use sinew_generator::Preset;
use tempfile::TempDir;

static HUMAN: LazyLock<Mesh> = LazyLock::new(|| Preset::Human.generate().mesh);
static RIGGED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let desk = Desk::with_human();
    desk.succeed("rig human.glb -o rigged.glb");
    desk.bytes("rigged.glb")
});

/// A folder to run the program in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds `human.glb`, which has no rig.
    fn with_human() -> Self {
        let desk = Self::new();
        desk.put_mesh("human.glb", &HUMAN);
        desk
    }

    /// Holds `human.glb` and `rigged.glb`.
    fn with_rigged() -> Self {
        let desk = Self::with_human();
        desk.put("rigged.glb", &*RIGGED);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn put_mesh(&self, name: &str, mesh: &Mesh) {
        self.put(name, formats::write_glb(mesh, None, None).unwrap());
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `.ci/run` gives the Khronos validator what is kept.
    fn keep_for_validator(&self, name: &str) {
        if let Some(folder) = std::env::var_os("SINEW_TEST_OUTPUT") {
            let bytes = self.bytes(name);
            std::fs::write(PathBuf::from(folder).join(format!("cli-{name}-{}.glb", bytes.len())), bytes).unwrap();
        }
    }

    fn rig_of(&self, name: &str) -> SourceRig {
        formats::read(self.path(name)).unwrap().rig.unwrap()
    }

    fn listing(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = std::fs::read_dir(self.0.path()).unwrap().map(|file| file.unwrap().path()).collect();
        paths.sort();
        paths
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sinew"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The stdout of a command that has to succeed.
    fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    fn json(&self, line: &str) -> Value {
        let printed = self.succeed(&format!("{line} --json"));
        assert_eq!(printed.matches("\n  \"version\": 1,").count(), 1, "{line}");
        serde_json::from_str(&printed).unwrap()
    }

    /// The one line of a command that has to fail, name `culprit` and write nothing.
    fn refuse(&self, line: &str, culprit: &str) -> String {
        let before = self.listing();
        let output = self.run(line);
        let message = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert_eq!(message.lines().count(), 1, "{line}: {message}");
        assert!(message.starts_with("error: ") && message.contains(culprit), "{line}: {message}");
        assert_eq!(self.listing(), before, "{line}");
        message
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

fn names(rig: &SourceRig) -> Vec<&str> {
    rig.skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

fn most_influences(rig: &SourceRig) -> usize {
    (0..rig.skin.vertex_count()).map(|vertex| rig.skin.of(vertex).count()).max().unwrap()
}
