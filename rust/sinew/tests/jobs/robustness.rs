use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use sinew_generator::Detail;

use super::*;

#[test]
fn scale_and_origin_do_not_change_the_rig() {
    let mesh = &character(Preset::Human).mesh;
    for (scale, offset) in [(1e-20, Vec3::ZERO), (1e20, Vec3::ZERO), (100.0, Vec3::new(3e4, -2e4, 1e4))] {
        let far = rigged(&moved(mesh, |position| position * scale + offset), |_| ());
        for role in ["hips", "head", "left_lower_arm", "right_foot"] {
            let restored = (position_of(&far.skeleton, role) - offset) / scale;
            assert!(restored.distance(position_of(&human().skeleton, role)) < 0.02, "{scale} {role}");
        }
    }
}

#[test]
fn meshes_with_no_inside_are_refused_with_the_cause() {
    let mesh = &character(Preset::Snake).mesh;
    let slope = Vec3::new(1.0, 2.0, 3.0).normalize();
    let mut stray_part = mesh.clone();
    stray_part.parts[0].vertices.end += 1_000_000;
    for (mesh, cause) in [
        (Mesh::default(), "no triangles"),
        (moved(mesh, |position| position.reject_from(slope)), "one plane"),
        (moved(mesh, |position| Vec3::X * position.z), "any area"),
        (moved(mesh, |_| Vec3::ONE), "one point"),
        (moved(mesh, |position| position + 1e6), "from the origin"),
        (moved(mesh, |position| position * 1e37), "limits"),
        (moved(mesh, |position| position / 0.0), "not finite"),
        (stray_part, "outside the mesh"),
    ] {
        let error = rig(&mesh, &RigOptions::default(), &Progress::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
    }
}

#[test]
fn malformed_rigs_and_options_are_errors() {
    let (mesh, Rig { skeleton, skin, .. }, progress) = (&character(Preset::Human).mesh, human(), Progress::default());
    let breakages: [fn(&mut Skin); 4] = [
        |skin| skin.weights[0] = f32::NAN,
        |skin| skin.joints[0] = 4096,
        |skin| skin.influences = 0,
        |skin| skin.joints.clear(),
    ];
    for breakage in breakages {
        let mut skin = skin.clone();
        breakage(&mut skin);
        assert!(check(mesh, Some((skeleton, &skin)), &progress).is_err());
        assert!(preview(mesh, Some((skeleton, Some(&skin))), None, &PreviewOptions::default(), &progress).is_err());
        assert!(extend_rig(mesh, skeleton, &skin, &RigOptions::default(), &progress).is_err());
        assert!(transfer(mesh, &skin, mesh, &SkinOptions::default(), &progress).is_err());
    }
    let mistakes: [fn(&mut RigOptions); 3] = [
        |options| options.influences = 9,
        |options| (options.up, options.forward) = (Some(Axis::PosY), Some(Axis::NegY)),
        |options| options.skeleton = Some(Skeleton::default()),
    ];
    assert!(mistakes.into_iter().all(|mistake| rig(mesh, &options(mistake), &progress).is_err()));
}

/// Triangles on a lattice, as slivers, in heaps or far apart, or what is left of a character that was mangled.
fn soup(random: &mut fastrand::Rng) -> Mesh {
    let vector = |random: &mut fastrand::Rng| Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let (kind, count) = (random.u8(..6), random.u32(3..60));
    let mut mesh = if kind == 0 {
        let mut mesh = Preset::ALL[random.usize(..Preset::ALL.len())].design().generate(Detail::Cells(24)).mesh;
        let (kept, shake) = (random.f32(), 0.1 * random.f32().powi(3));
        mesh.triangles.retain(|_| random.f32() < kept);
        Mesh::new(mesh.positions.iter().map(|&point| point + shake * vector(random)).collect(), mesh.triangles)
    } else {
        let mut point = || match kind {
            1 | 2 => (vector(random) * 8.0).round(),
            3 => vector(random).round() + vector(random) * 1e-5,
            4 => vector(random) * 10_f32.powi(random.i32(-4..2)),
            _ => vector(random),
        };
        let positions = (0..count).map(|_| point()).collect();
        Mesh::new(positions, (0..random.usize(1..40)).map(|_| [(); 3].map(|()| random.u32(..count))).collect())
    };
    let stretch =
        vector(random).map(|power| 10_f32.powf(power)) * [1.0, 1.0, 1e-3, 1e4, 1e-18, 1e18][random.usize(..6)];
    mesh.positions.iter_mut().for_each(|point| *point *= stretch);
    if random.u8(..4) == 0 {
        mesh.positions.push(vector(random) * 1e30);
    }
    mesh
}

/// The value, once any error is known to be one line that says something.
fn or_clear_error<T>(result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| assert!(error.to_string().len() > 20 && !error.to_string().contains('\n'), "{error}"))
        .ok()
}

/// Returns whether the soup could be rigged. Its rig then goes through the other jobs.
fn survives(seed: u64) -> bool {
    // This is shown only if the test fails.
    println!("seed {seed}");
    let (random, progress) = (&mut fastrand::Rng::with_seed(seed), &Progress::default());
    let mesh = &soup(random);
    let options = options(|options| {
        (options.names, options.twist) = (Convention::ALL[random.usize(..6)], random.bool());
        options.method = [Method::Learned, Method::Geometric][random.usize(..2)];
        options.plan = random.bool().then(|| BodyPlan::ALL[random.usize(..8)]);
        options.max_bones = random.bool().then(|| random.usize(10..40));
        options.influences = random.usize(1..=MAX_INFLUENCES);
    });
    let Some(rig) = or_clear_error(rig(mesh, &options, progress)) else { return false };
    assert_sound(mesh, &rig);
    let Rig { skeleton, skin, .. } = &rig;
    let written = formats::write_glb(mesh, None, Some((skeleton, skin))).unwrap();
    assert_eq!(
        formats::read_bytes("a.glb", written).unwrap().rig.unwrap().skeleton.joints.len(),
        skeleton.joints.len()
    );
    match random.u8(..6) {
        0 => drop(or_clear_error(check(mesh, Some((skeleton, skin)), progress))),
        1 => drop(or_clear_error(animate(&Actor::new(mesh, skeleton, skin), &GaitOptions::default(), progress))),
        2 => drop(or_clear_error(bake(mesh, skeleton, skin, &[], &without_field(), progress))),
        3 => drop(or_clear_error(face(&Head::new(mesh), &FaceOptions::default(), progress))),
        4 => drop(or_clear_error(halved(mesh, (skeleton, skin), progress))),
        _ => drop(or_clear_error(preview(mesh, Some((skeleton, Some(skin))), None, &small_picture(), progress))),
    }
    true
}

#[test]
fn random_soups_give_a_sound_rig_or_a_clear_error() {
    assert!((0..16).filter(|&seed| survives(seed)).count() >= 8);
}

#[test]
#[ignore = "it takes minutes"]
fn many_more_soups_give_a_sound_rig_or_a_clear_error() {
    assert!((16..616).filter(|&seed| survives(seed)).count() >= 300);
}

fn halved(mesh: &Mesh, (skeleton, skin): (&Skeleton, &Skin), progress: &Progress) -> Result<Lods> {
    let mut model = Model::new(mesh);
    (model.skeleton, model.skin) = (Some(skeleton), Some(skin));
    lods(&model, &LodOptions::new(&[mesh.triangles.len() / 2]), progress)
}

fn without_field() -> BakeOptions {
    let mut options = BakeOptions::default();
    options.field = None;
    options
}

fn small_picture() -> PreviewOptions {
    let mut options = PreviewOptions::default();
    options.tile_size = 128;
    options
}

/// Runs a job, and gives its whole result as text, in which no two floats look alike.
type Job<'a> = &'a (dyn Fn(&Progress) -> Result<String> + Sync);

/// Visits the jobs on a small rigged character. Those on faces and videos have tests of their own.
fn each_job(visit: impl Fn(&str, Job)) {
    fn text(result: Result<impl std::fmt::Debug>) -> Result<String> {
        result.map(|value| format!("{value:?}"))
    }
    static MESH: LazyLock<Mesh> = LazyLock::new(|| Preset::Bulky.design().generate(Detail::Cells(40)).mesh);
    static RIG: LazyLock<Rig> = LazyLock::new(|| rigged(&MESH, |options| options.method = Method::Geometric));
    let (mesh, Rig { skeleton, skin: weights, .. }) = (&*MESH, &*RIG);
    let (actor, quick) = (Actor::new(mesh, skeleton, weights), options(|options| options.method = Method::Geometric));
    let mut clip = animate(&actor, &GaitOptions::default(), &Progress::default()).unwrap().clips().pop().unwrap();
    clip.times.truncate(3);
    clip.poses.truncate(3);
    let shoulder = index_of(skeleton, "left_upper_arm");
    clip.poses[1][shoulder].rotation *= glam::Quat::from_rotation_x(0.8);
    let untangled = |solver: Solver, progress: &Progress| {
        let mut options = UntangleOptions::default();
        options.solver = solver;
        text(untangle(mesh, skeleton, weights, std::slice::from_ref(&clip), None, &options, progress))
    };
    visit("rig", &|progress| text(rig(mesh, &RigOptions::default(), progress)));
    visit("extend", &|progress| text(extend_rig(mesh, skeleton, weights, &quick, progress)));
    visit("skin", &|progress| text(skin(mesh, skeleton, &SkinOptions::default(), progress)));
    visit("transfer", &|progress| text(transfer(mesh, weights, mesh, &SkinOptions::default(), progress)));
    visit("check", &|progress| text(check(mesh, Some((skeleton, weights)), progress)));
    visit("preview", &|progress| {
        text(preview(mesh, Some((skeleton, Some(weights))), None, &small_picture(), progress))
    });
    visit("bake", &|progress| text(bake(mesh, skeleton, weights, &[], &without_field(), progress)));
    visit("lods", &|progress| text(halved(mesh, (skeleton, weights), progress)));
    visit("exact", &|progress| untangled(Solver::Exact, progress));
    visit("realtime", &|progress| untangled(Solver::Realtime, progress));
    visit("gaits", &|progress| text(animate(&actor, &GaitOptions::default(), progress)));
    visit("retarget", &|progress| text(retarget(&actor, &[(skeleton, &clip); 3], &Default::default(), None, progress)));
}

/// A progress that counts its checks, and is cancelled at one of them.
fn counting(cancel_at: usize) -> (Progress, Arc<AtomicUsize>) {
    let checks = Arc::new(AtomicUsize::new(0));
    let counter = checks.clone();
    let watch = move |progress: &Progress, _| {
        if counter.fetch_add(1, Ordering::Relaxed) == cancel_at {
            progress.cancel();
        }
    };
    (Progress::watched(watch), checks)
}

#[test]
fn every_job_gives_the_same_bytes_on_any_threads_and_none_once_it_is_cancelled() {
    each_job(|name, job| {
        let (progress, checks) = counting(usize::MAX);
        let alone = with_threads(1, || job(&progress)).unwrap();
        assert!(with_threads(5, || job(&Progress::default())).unwrap() == alone, "{name}");
        for share in [0.1, 0.6] {
            let (progress, _) = counting((share * checks.load(Ordering::Relaxed) as f32) as usize);
            assert!(matches!(with_threads(2, || job(&progress)), Err(Error::Cancelled)), "{name} at {share}");
        }
    });
}
