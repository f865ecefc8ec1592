use glam::Vec3;
use sinew_core::{Joint, Progress, Skin};
use sinew_geometry::Surface;
use sinew_skin::BindOptions;

use crate::shapes::*;

#[test]
fn another_methods_weights_are_kept_but_mended() {
    let (mut mesh, mut skeleton) = (limb(), limb_bones());
    let body = 0..mesh.positions.len();
    let stud = add(&mut mesh, moved(rod(0.45, 0.55, 0.03, 2), |p| p + Vec3::Y * 0.21));
    let socket = skeleton.push(Joint { deforms: false, ..Joint::new("", Some(1), Vec3::X * 1.5) });
    let (random, ramp) = (&mut fastrand::Rng::with_seed(4), |x: f32| (x - 1.0).clamp(0.0, 1.0));
    let mut raw = Skin { influences: 2, ..Skin::default() };
    for (vertex, position) in mesh.positions.iter().enumerate() {
        let (share, scale) = (ramp(position.x) + random.f32() * 0.02, if vertex / 13 % 7 == 3 { 0.0 } else { 3.0 });
        raw.joints.extend([0, socket as u16]);
        raw.weights.extend([(1.0 - share).max(0.0) * scale, share * scale]);
    }
    let surface = Surface::new(&mesh);
    let skin = sinew_skin::finish(&surface, &skeleton, &raw, &BindOptions::default(), &Progress::default()).unwrap();
    assert_well_formed(&skin, &mesh, 4);
    for vertex in body.filter(|&vertex| mesh.positions[vertex].x < 1.9) {
        assert!((weight(&skin, vertex, 1) - ramp(mesh.positions[vertex].x)).abs() < 0.1);
    }
    assert!(skin.of(30 * 13).eq(skin.of(30 * 13 + 12)));
    assert_eq!(range(&skin, stud, 0).0, 1.0);
}
