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

#[test]
fn random_soups_give_a_sound_rig_or_a_clear_error() {
    let mut rigs = 0;
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let stretch = Vec3::from_array([(); 3].map(|()| 10.0_f32.powf(random.f32() * 2.0 - 1.0)));
        let count = random.u32(3..60);
        let mut point = || Vec3::from_array([(); 3].map(|()| f32::from(random.i8(-8..8)))) * stretch;
        let positions = (0..count).map(|_| point()).collect();
        let mesh =
            Mesh::new(positions, (0..random.usize(1..40)).map(|_| [(); 3].map(|()| random.u32(..count))).collect());
        let options = options(|options| {
            (options.names, options.twist) = (Convention::ALL[random.usize(..6)], random.bool());
            options.plan = random.bool().then(|| BodyPlan::ALL[random.usize(..8)]);
            options.max_bones = random.bool().then(|| random.usize(10..40));
            options.influences = random.usize(1..=MAX_INFLUENCES);
        });
        match rig(&mesh, &options, &Progress::default()) {
            Ok(rig) => {
                assert_sound(&mesh, &rig);
                rigs += 1;
            }
            Err(error) => assert!(error.to_string().len() > 20 && !error.to_string().contains('\n'), "seed {seed}"),
        }
    }
    assert!(rigs >= 8, "{rigs}");
}
