//! Files that version 1 of each format wrote. They are never renewed: `tests/stored/README.md` lists them all.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use sinew::files::{self, FolderJob, FolderReport, FolderStatus, RigJob};

use super::*;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/stored").join(name)
}

#[test]
fn a_camera_opens() {
    let camera = files::read_camera(&stored("camera-v1.json")).unwrap();
    let (looking, wanted) = (camera.rotation * Vec3::NEG_Z, Vec3::new(-0.683, -0.2588, -0.683));
    assert!(camera.position.abs_diff_eq(Vec3::new(2.2665, 1.6542, 2.2702), 1e-3) && looking.abs_diff_eq(wanted, 1e-3));
    assert_eq!(camera.field_of_view, 39.6);
}

#[test]
fn a_studios_weights_still_rig() {
    let Character { mesh, skeleton: truth, .. } = character(Preset::Human);
    let rig = rigged(mesh, |options| options.networks.weights = Some(stored("weights-v1.safetensors")));
    assert_eq!(
        (rig.report.method, rig.report.skin_method, rig.report.humanoid),
        (Method::Learned, Method::Learned, true)
    );
    assert_ne!(rig.skeleton, human().skeleton);
    for joint in ["head", "left_lower_arm", "right_hand", "left_lower_leg", "right_foot"] {
        assert!(position_of(&rig.skeleton, joint).distance(position_of(truth, joint)) < 0.08, "{joint}");
    }
}

/// Its joints' names say nothing, so all of this comes from `extras.sinew`.
#[test]
fn a_rigged_file_gives_back_its_roles_kinds_and_tails() {
    let skeleton = formats::read(stored("extras-v1.glb")).unwrap().rig.unwrap().skeleton;
    let joint = |role: &str| &skeleton.joints[skeleton.find(role.parse().unwrap()).unwrap()];
    let kinds = ["left_lower_arm", "left_lower_arm_twist.1", "right_skirt3.1"].map(|role| joint(role).kind);
    assert_eq!(kinds, [JointKind::Body, JointKind::Twist, JointKind::Spring]);
    assert_eq!((skeleton.joints.len(), joint("root").deforms, joint("hips").deforms), (116, false, true));
    assert!(joint("left_lower_arm").tail.unwrap().abs_diff_eq(Vec3::new(0.476, 0.8762, 0.0053), 1e-3));
}

#[test]
fn a_folders_report_opens_and_every_field_of_it_is_still_written() {
    let path = stored("folder-report-v1.json");
    let report = FolderReport::read(&path).unwrap();
    let statuses: Vec<FolderStatus> = report.files.iter().map(|file| file.status).collect();
    assert_eq!(
        statuses,
        [FolderStatus::Failed, FolderStatus::Rigged, FolderStatus::UpToDate, FolderStatus::AlreadyRigged]
    );
    let written = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
    assert!(is_within(&serde_json::from_slice(&fs::read(&path).unwrap()).unwrap(), &written), "{written:#}");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("later.json"), r#"{"version": 2, "files": {}}"#).unwrap();
    assert!(matches!(FolderReport::read(&folder.path().join("later.json")), Err(Error::Unsupported(_))));
}

#[test]
fn a_folders_record_from_another_release_costs_only_a_rig() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in", "out"].map(|name| folder.path().join(name));
    let record = output.join(".sinew-cache/f97648947263f12a042328cf75fbd651.json");
    fs::create_dir_all(&input).unwrap();
    fs::create_dir_all(record.parent().unwrap()).unwrap();
    fs::copy(stored("extras-v1.glb"), input.join("hero.glb")).unwrap();
    fs::copy(stored("folder-record-v1.json"), &record).unwrap();
    // The record says that its run wrote these too, and the second has been changed since.
    fs::write(output.join("hero_LOD1.glb"), "").unwrap();
    fs::write(output.join("hero_LOD2.glb"), "an artist's").unwrap();

    let mut job = FolderJob::new(RigJob::new(input, &output));
    (job.template.existing, job.template.options.method) = (files::ExistingRig::Replace, Method::Geometric);
    assert_eq!(files::rig_folder(&job, &Progress::default()).unwrap().counts.rigged, 1);
    assert_eq!(
        ["", "_LOD1", "_LOD2"].map(|level| output.join(format!("hero{level}.glb")).exists()),
        [true, false, true]
    );
}

fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new))),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        _ => old == new,
    }
}
