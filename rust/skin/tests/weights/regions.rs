use glam::Vec3;
use sinew_core::{Binding, Bone, Joint, JointKind, Progress, Region, Role, Side, Skeleton, Skin};
use sinew_geometry::Surface;
use sinew_skin::BindOptions;

use crate::shapes::*;

fn region(vertices: impl IntoIterator<Item = usize>, binding: Binding) -> Region {
    Region { vertices: indices(vertices), binding }
}

fn spring(skeleton: &mut Skeleton, parent: usize, head: Vec3, tail: Vec3) -> usize {
    skeleton.push(Joint { kind: JointKind::Spring, tail: Some(tail), ..Joint::new("", Some(parent), head) })
}

#[test]
fn a_rigid_region_is_exact_and_the_skin_around_blends_into_it() {
    let mesh = limb();
    let cuff = vertices_where(&mesh, |p| (0.8..1.5).contains(&p.x));
    let regions = vec![region(cuff.clone(), Binding::Rigid(2)), region(cuff.clone(), Binding::Rigid(0))];
    let skin = bind_with(&mesh, &limb_bones(), 4, regions);
    assert_eq!(range(&skin, cuff, 0).0, 1.0);
    assert_below(steepest_edge(&mesh, &skin), 0.45);
}

#[test]
fn locked_weights_are_kept_to_the_bit_on_both_sides_of_a_seam() {
    let mesh = limb();
    // Each ring's first and last vertex are in one place.
    let (first, twin) = (30 * 13, 30 * 13 + 12);
    let locked = Skin { influences: 3, joints: vec![2, 0, 1], weights: vec![0.7, 0.295, 0.005] };
    let skin = bind_with(&mesh, &limb_bones(), 4, vec![region([first], Binding::Locked(locked.clone()))]);
    assert!(skin.of(first).eq(locked.of(0)) && skin.of(twin).eq(locked.of(0)));
}

#[test]
fn cloth_bends_where_it_would_have_been_made_rigid() {
    let mut mesh = limb();
    let plate = add(&mut mesh, rod(0.2, 1.0, 0.24, 16));
    assert_eq!(range(&bind(&mesh, &limb_bones()), plate.clone(), 0).0, 1.0);
    let skin = bind_with(&mesh, &limb_bones(), 4, vec![region(plate.clone(), Binding::Cloth)]);
    assert_above(range(&skin, plate, 1).1, 0.3);
}

#[test]
fn a_cape_hangs_from_its_chains_which_move_nothing_else() {
    let (mut mesh, mut skeleton) = (limb(), limb_bones());
    let body = 0..mesh.positions.len();
    let cape = add(&mut mesh, sheet(40, 8, |down, across| Vec3::new(0.3 + down * 2.0, 0.22, across * 0.4 - 0.2)));
    let mut chains = Vec::new();
    for z in [-0.2, 0.2] {
        let top = spring(&mut skeleton, 0, Vec3::new(0.5, 0.22, z), Vec3::new(1.4, 0.22, z));
        chains.extend([top, spring(&mut skeleton, top, Vec3::new(1.4, 0.22, z), Vec3::new(2.3, 0.22, z))]);
    }
    let skin = bind_with(&mesh, &skeleton, 4, vec![region(cape.clone(), Binding::Chains(chains.clone()))]);
    let bare = bind(&limb(), &limb_bones());
    assert!(body.into_iter().all(|vertex| difference((&skin, vertex), (&bare, vertex)) < 0.01));
    assert_above(range(&skin, cape.start..cape.start + 9, 0).0, 0.99);
    let hem = cape.end - 9;
    assert!(weight(&skin, hem, chains[1]) > 0.6 && (weight(&skin, hem + 4, chains[1]) - 0.5).abs() < 0.02);
    assert_below(steepest_edge(&mesh, &skin), 0.5);
}

#[test]
fn a_chain_region_fused_to_the_body_fades_out_at_its_border() {
    let (mesh, mut skeleton) = (limb(), limb_bones());
    let jaw = spring(&mut skeleton, 2, Vec3::new(2.0, -0.1, 0.0), Vec3::new(3.0, -0.1, 0.0));
    let inside = |p: Vec3| p.x > 2.0 && p.y < 0.05;
    let skin = bind_with(&mesh, &skeleton, 4, vec![region(vertices_where(&mesh, inside), Binding::Chains(vec![jaw]))]);
    assert_eq!(range(&skin, vertices_where(&mesh, |p| !inside(p)), jaw).1, 0.0);
    assert!(range(&skin, vertices_where(&mesh, |p| (2.6..2.8).contains(&p.x) && p.y < -0.19), jaw).0 > 0.99);
    // The mesh is three edges from the border to the jaw's full weight.
    assert_below(steepest_edge(&mesh, &skin), 0.8);
}

#[test]
fn a_shoulder_plate_joint_moves_its_plate_alone() {
    let (mut mesh, mut skeleton) = (limb(), limb_bones());
    let body = 0..mesh.positions.len();
    let plate = add(&mut mesh, moved(rod(0.8, 1.3, 0.1, 8), |p| p + Vec3::Y * 0.25));
    let role = Role::new(Bone::ShoulderPlate, Side::Left);
    let helper = Joint::with_role(role, Some(0), Vec3::new(0.8, 0.15, 0.0), Vec3::new(1.3, 0.15, 0.0));
    let helper = skeleton.push(Joint { kind: JointKind::Helper, ..helper });
    let skin = bind_with(&mesh, &skeleton, 4, vec![region(plate.clone(), Binding::Rigid(helper))]);
    assert_eq!((range(&skin, plate, helper).0, range(&skin, body, helper).1), (1.0, 0.0));
}

#[test]
fn malformed_regions_are_refused_with_their_cause() {
    let mut skeleton = limb_bones();
    skeleton.joints[0].deforms = false;
    let locked = |joint, weight| Binding::Locked(Skin { influences: 1, joints: vec![joint], weights: vec![weight] });
    for (region, cause) in [
        (region([9999], Binding::Cloth), "vertex 9999"),
        (region([0], Binding::Rigid(7)), "joint 7"),
        (region([0], Binding::Rigid(0)), "must move no vertex"),
        (region([0], Binding::Chains(vec![1, 8])), "joint 8"),
        (region([0, 1], locked(1, 1.0)), "one row for each"),
        (region([0], locked(5, 1.0)), "joint 5"),
        (region([0], locked(1, f32::NAN)), "not finite"),
        (region([0], locked(1, 0.0)), "no weight"),
    ] {
        let options = BindOptions::new(4, vec![region]);
        let error = sinew_skin::bind(&Surface::new(&limb()), &skeleton, &options, &Progress::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
