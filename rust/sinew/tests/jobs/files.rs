use std::{fs, path::PathBuf};

use sinew::files::{self, ExistingRig, RigJob, SkinJob, WeightSource};
use tempfile::TempDir;

use super::*;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, mesh: &Mesh, rig: Option<&Rig>) -> PathBuf {
        fs::write(self.path(name), formats::write_glb(mesh, None, rig.map(|rig| (&rig.skeleton, &rig.skin))).unwrap())
            .unwrap();
        self.path(name)
    }

    fn count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }
}

fn names(skeleton: &Skeleton) -> Vec<&str> {
    skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

#[test]
fn a_file_is_rigged_with_a_preview_and_joints_keep_their_names_beside_meshes_called_the_same() {
    let (folder, mut mesh) = (Folder::new(), character(Preset::Chibi).mesh.clone());
    (mesh.parts[0].name, mesh.parts[1].name) = ("Hips".into(), "Head".into());
    let mut job = RigJob::new(folder.save("in.glb", &mesh, None), folder.path("out.glb"));
    (job.preview, job.options.names) = (Some(folder.path("bend.png")), Convention::Unity);
    let report = files::rig(&job, &Progress::default()).unwrap();
    let written = formats::read(&job.output).unwrap();
    assert_eq!(written.mesh.positions, mesh.positions);
    let skeleton = written.rig.unwrap().skeleton;
    assert_eq!(names(&skeleton), report.joints.iter().map(|joint| &joint.name).collect::<Vec<_>>());
    assert!(names(&skeleton).contains(&"Hips") && names(&skeleton).contains(&"Head"));
    assert!(fs::read(folder.path("bend.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(files::check(&job.output, &Progress::default()).unwrap().rig.is_some());
}

#[test]
fn a_rigged_file_is_refused_with_the_ways_forward_and_each_of_them_works() {
    let (folder, progress) = (Folder::new(), Progress::default());
    let input = folder.save("in.glb", &character(Preset::Human).mesh, Some(human()));
    let mut job = RigJob::new(&input, folder.path("out.glb"));
    let Err(Error::AlreadyRigged(message)) = files::rig(&job, &progress) else { panic!("it was not refused") };
    assert!(["in.glb", "--replace", "--keep-rig", "sinew skin"].iter().all(|word| message.contains(word)), "{message}");
    assert_eq!(folder.count(), 1);

    let written = || formats::read(folder.path("out.glb")).unwrap().rig.unwrap().skeleton;
    job.options.names = Convention::Unreal;
    job.existing = ExistingRig::Replace;
    files::rig(&job, &progress).unwrap();
    assert_eq!(names(&written())[..2], ["root", "pelvis"]);
    job.existing = ExistingRig::Keep;
    files::rig(&job, &progress).unwrap();
    assert_eq!(names(&written()), names(&human().skeleton));
    files::skin(&SkinJob::new(&input, &job.output), &progress).unwrap();
    assert_eq!(written(), formats::read(&input).unwrap().rig.unwrap().skeleton);
}

#[test]
fn no_input_is_overwritten_and_a_failed_job_leaves_nothing() {
    let folder = Folder::new();
    let input = folder.save("in.glb", &character(Preset::Snake).mesh, None);
    let original = fs::read(&input).unwrap();
    fs::hard_link(&input, folder.path("hard.glb")).unwrap();
    fs::create_dir(folder.path("sub")).unwrap();
    fs::write(folder.path("edits"), "{\"version\": 9}").unwrap();
    let mut cases = vec![
        ("in.glb", None, "never overwritten"),
        ("hard.glb", None, "never overwritten"),
        ("sub/../in.glb", None, "never overwritten"),
        ("out.glb", Some("in.glb"), "never overwritten"),
        ("out", Some("sub/../out"), "file of its own"),
        ("out.glb", Some("missing/bend.png"), "bend.png"),
        ("out.glb", Some("sub"), "folder"),
        ("out.obj", None, "GLB"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&input, folder.path("soft.glb")).unwrap();
        cases.push(("soft.glb", None, "never overwritten"));
    }
    let before = folder.count();
    for (output, preview, cause) in cases {
        let mut job = RigJob::new(&input, folder.path(output));
        job.preview = preview.map(|name| folder.path(name));
        let error = files::rig(&job, &Progress::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{output}: {error}");
    }
    for (output, cause) in [("edits", "never overwritten"), ("out.glb", "edits: the edits are version 9")] {
        let mut job = RigJob::new(&input, folder.path(output));
        job.edits = Some(folder.path("edits"));
        assert!(files::rig(&job, &Progress::default()).unwrap_err().to_string().contains(cause));
    }
    assert_eq!((folder.count(), fs::read(&input).unwrap()), (before, original));
}

#[test]
fn errors_name_the_file() {
    let folder = Folder::new();
    let flat = folder.save("flat.glb", &moved(&character(Preset::Snake).mesh, |position| position.with_y(0.0)), None);
    let error = files::rig(&RigJob::new(&flat, folder.path("out.glb")), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("flat.glb: the mesh is flat"), "{error}");
    let error = files::skin(&SkinJob::new(&flat, folder.path("out.glb")), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("flat.glb: it has no skeleton"), "{error}");
    assert_eq!(folder.count(), 1);
}

#[test]
fn weights_are_copied_to_clothes_in_another_file_and_in_the_same_one() {
    let (folder, traveller, progress) = (Folder::new(), character(Preset::Traveller), Progress::default());
    let mesh = &traveller.mesh;
    let mut body = rigged(mesh, |_| ());
    let clothes = traveller.vertices_of(PartKind::Clothes);
    let lowest = |vertex: &&u32| (mesh.positions[**vertex as usize].y * 1e4) as i32;
    let sole = *clothes.iter().min_by_key(lowest).unwrap() as usize;
    let on_foot = |rig: &formats::SourceRig, vertex| {
        weight_on(&rig.skin, vertex, |joint| {
            ["Foot", "Toe"].iter().any(|word| rig.skeleton.joints[joint].name.contains(word))
        })
    };
    for &vertex in &clothes {
        body.skin.joints[vertex as usize * 4..][..4].copy_from_slice(&[1, 0, 0, 0]);
        body.skin.weights[vertex as usize * 4..][..4].copy_from_slice(&[1.0, 0.0, 0.0, 0.0]);
    }
    let mut job = SkinJob::new(folder.save("dressed.glb", mesh, Some(&body)), folder.path("out.glb"));
    job.source = WeightSource::Part("body".into());
    files::skin(&job, &progress).unwrap();
    assert!(on_foot(&formats::read(&job.output).unwrap().rig.unwrap(), sole) > 0.5);

    let mut across = SkinJob::new(folder.save("bare.glb", mesh, None), folder.path("copy.glb"));
    across.source = WeightSource::File(job.output.clone());
    assert!(files::skin(&across, &progress).unwrap().warnings.is_empty());
    let copy = formats::read(&across.output).unwrap().rig.unwrap();
    assert!(names(&copy.skeleton) == names(&body.skeleton) && on_foot(&copy, sole) > 0.5);

    for scale in [100.0, 0.01] {
        across.input = folder.save("scaled.glb", &moved(mesh, |position| position * scale), None);
        assert!(files::skin(&across, &progress).unwrap_err().to_string().contains("same scale"));
    }
}
