//! Third-party avatars, if `SINEW_SHARED` names their folder.

use super::*;

#[test]
fn real_files_gain_the_shapes_and_lose_nothing() {
    let Some(shared) = std::env::var_os("SINEW_SHARED") else { return eprintln!("skipped: SINEW_SHARED is not set") };
    let scratch = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("SINEW_TEST_OUTPUT").map_or(scratch.path().into(), std::path::PathBuf::from);
    for (file, source) in [
        ("wild/cool-poo.vrm", ShapeSource::Reused),
        ("wild/rocketbox-man.fbx", ShapeSource::Generated),
        ("wild/demon-meshopt.glb", ShapeSource::Generated),
        ("wild/astronaut-draco.glb", ShapeSource::Generated),
        ("faces/makehuman-base.glb", ShapeSource::Kept),
    ] {
        let input = std::path::Path::new(&shared).join("corpus").join(file);
        let mut job = files::FaceJob::new(&input, folder.join(format!("face-{}.glb", file.replace('/', "-"))));
        (job.options.normals, job.options.visemes) = (true, true);
        let report = files::face(&job, &Progress::default()).unwrap();
        assert_eq!(["eyeBlinkLeft", "jawOpen"].map(|name| report.shapes[index(name)].source), [source; 2], "{file}");
        let (before, after) = (formats::read(&input).unwrap(), formats::read(&job.output).unwrap());
        assert!(before.mesh == after.mesh && before.rig == after.rig, "{file}");
        let morphs = after.morphs().unwrap();
        assert!(before.morphs().unwrap().iter().all(|morph| morphs.contains(morph)), "{file}");
        assert!(Shape::all().all(|shape| morphs.iter().any(|morph| morph.name == shape.name())), "{file}");
    }
}
