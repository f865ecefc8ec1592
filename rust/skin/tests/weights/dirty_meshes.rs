use glam::{Quat, Vec3};
use sinew_core::{Error, Joint, Mesh, Progress, Skeleton};
use sinew_geometry::Surface;
use sinew_skin::BindOptions;

use crate::shapes::*;

#[test]
fn a_limb_blends_evenly_at_each_joint_and_is_solid_between() {
    let mesh = limb();
    let skin = bind(&mesh, &limb_bones());
    for joint in 0..3 {
        let middle = vertices_where(&mesh, |p| (p.x - joint as f32 - 0.5).abs() < 0.06);
        assert_above(range(&skin, middle, joint).0, 0.99);
    }
    let (low, high) = range(&skin, vertices_where(&mesh, |p| (p.x - 1.0).abs() < 0.01), 1);
    assert!(low > 0.47 && high < 0.53, "{low} {high}");
    assert_below(steepest_edge(&mesh, &skin), 0.25);
}

#[test]
fn soup_with_flipped_and_doubled_faces_in_any_space_equals_the_clean_mesh() {
    let (clean, mut skeleton) = (limb(), limb_bones());
    let expected = bind(&clean, &skeleton);
    let random = &mut fastrand::Rng::with_seed(1);
    let mut triangles = clean.triangles.clone();
    triangles.extend_from_within(..300);
    random.shuffle(&mut triangles);
    triangles.iter_mut().for_each(|triangle| random.shuffle(triangle));
    let place = |p: Vec3| Quat::from_scaled_axis(Vec3::new(0.3, 1.0, -2.0)) * p * 100.0 + Vec3::new(900.0, -40.0, 7.0);
    let positions = triangles.iter().flatten().map(|&vertex| place(clean.positions[vertex as usize])).collect();
    let soup = Mesh::new(positions, (0..triangles.len() as u32).map(|row| [0, 1, 2].map(|at| row * 3 + at)).collect());
    skeleton.joints.iter_mut().for_each(|joint| joint.position = place(joint.position));
    let skin = bind(&soup, &skeleton);
    for (vertex, &source) in triangles.iter().flatten().enumerate() {
        assert_below(difference((&skin, vertex), (&expected, source as usize)), 2e-3);
    }
}

#[test]
fn holes_slivers_and_unused_vertices_are_weighted_like_their_surroundings() {
    let (clean, mut mesh) = (limb(), limb());
    let random = &mut fastrand::Rng::with_seed(2);
    mesh.triangles.retain(|_| random.f32() > 0.1);
    add(&mut mesh, Mesh::new([0.4, 0.45, 0.5].map(|x| Vec3::new(x, 0.2, 0.0)).to_vec(), vec![[0, 1, 2], [0, 0, 1]]));
    mesh.positions.extend([Vec3::new(2.5, 0.0, 0.0), Vec3::new(1.5, 4.0, 0.0)]);
    let (skin, expected) = (bind(&mesh, &limb_bones()), bind(&clean, &limb_bones()));
    assert_below(worst_along_x(&mesh, &skin, 0..mesh.positions.len(), &clean, &expected), 0.15);
}

#[test]
fn a_crack_between_shells_never_opens() {
    let mut mesh = tube(0.0, 1.1, 0.2, 22);
    add(&mut mesh, tube(1.102, 3.0, 0.2, 38));
    let skin = bind(&mesh, &limb_bones());
    let near = vertices_where(&mesh, |p| (p.x - 1.1).abs() < 0.001);
    for (&a, b) in near.iter().zip(vertices_where(&mesh, |p| (p.x - 1.102).abs() < 0.001)) {
        assert!(skin.of(a).eq(skin.of(b)));
    }
    assert_below(steepest_edge(&mesh, &skin), 0.25);
}

#[test]
fn shells_that_overlap_at_a_joint_bend_as_one() {
    let mut mesh = tube(0.0, 1.1, 0.2, 22);
    add(&mut mesh, tube(0.9, 3.0, 0.21, 42));
    let (skin, expected) = (bind(&mesh, &limb_bones()), bind(&limb(), &limb_bones()));
    assert_below(worst_along_x(&mesh, &skin, 0..mesh.positions.len(), &limb(), &expected), 0.1);
}

#[test]
fn a_dense_mesh_gets_the_smooth_weights_of_a_light_one() {
    let dense = lathe(600, 120, |along| (along * 3.0, 0.2));
    let (skin, expected) = (bind(&dense, &limb_bones()), bind(&limb(), &limb_bones()));
    for (row, vertex) in (0..=60).map(|row| (row, row * 10 * 121)) {
        assert_below(difference((&skin, vertex), (&expected, (row + 1) * 13)), 0.04);
    }
    assert_below(steepest_edge(&dense, &skin), 0.04);
}

#[test]
fn random_triangles_and_skeletons_always_get_valid_weights() {
    let random = &mut fastrand::Rng::with_seed(3);
    for trial in 0..300 {
        // A coarse lattice makes points, edges and joints coincide often.
        let steps = [2, 4, 1000][trial % 3];
        let point =
            |random: &mut fastrand::Rng| Vec3::from([(); 3].map(|()| random.i32(0..=steps) as f32 / steps as f32));
        let mut positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
        positions.extend((0..random.usize(..30)).map(|_| point(random)));
        let mut triangles = vec![[0, 1, 2]];
        triangles.extend((0..random.usize(..40)).map(|_| [(); 3].map(|()| random.u32(..positions.len() as u32))));
        let mut skeleton = Skeleton::default();
        for index in 0..random.usize(1..20) {
            let parent = (index > 0 && random.f32() < 0.85).then(|| random.usize(..index));
            let mut joint = Joint::new("", parent, point(random) * [1.0, 1.0, 1.0, 1e9][random.usize(..4)]);
            joint.tail = random.bool().then(|| point(random));
            joint.deforms = index == 0 || random.f32() < 0.8;
            joint.kind = if random.f32() < 0.2 { sinew_core::JointKind::Twist } else { joint.kind };
            skeleton.push(joint);
        }
        bind_with(&Mesh::new(positions, triangles), &skeleton, random.usize(1..=8), Vec::new());
    }
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let attempt = |mesh: &Mesh, skeleton: &Skeleton, influences: usize, progress: &Progress| {
        let options = BindOptions::new(influences, Vec::new());
        sinew_skin::bind(&Surface::new(mesh), skeleton, &options, progress).unwrap_err()
    };
    let (mesh, bones, progress) = (limb(), limb_bones(), Progress::default());
    for influences in [0, 9] {
        assert!(attempt(&mesh, &bones, influences, &progress).to_string().contains("from 1 to 8"));
    }
    assert!(attempt(&moved(limb(), |_| Vec3::ONE), &bones, 4, &progress).to_string().contains("collapsed"));
    let mut idle = limb_bones();
    idle.joints.iter_mut().for_each(|joint| joint.deforms = false);
    assert!(attempt(&mesh, &idle, 4, &progress).to_string().contains("no joint"));
    progress.cancel();
    assert!(matches!(attempt(&mesh, &bones, 4, &progress), Error::Cancelled));
}
