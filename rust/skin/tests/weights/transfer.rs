use glam::Vec3;
use sinew_core::{Mesh, Progress, Result, Skin};

use crate::shapes::*;

fn copy(from: &Mesh, skin: &Skin, to: &Mesh, influences: usize) -> Result<Skin> {
    let copied = sinew_skin::transfer(from, skin, to, influences, &Progress::default())?;
    assert_well_formed(&copied, to, influences);
    Ok(copied)
}

/// Two rods along X, at Y = `-spread` and `spread`, on joints 0 and 1.
fn legs(spread: f32) -> (Mesh, Skin) {
    let mut mesh = moved(limb(), |p| p - Vec3::Y * spread);
    let second = add(&mut mesh, moved(limb(), |p| p + Vec3::Y * spread));
    let joints = (0..second.end).map(|vertex| u16::from(second.contains(&vertex))).collect();
    (mesh, Skin { influences: 1, joints, weights: vec![1.0; second.end] })
}

#[test]
fn a_mesh_and_its_lighter_copy_get_the_same_weights() {
    let mesh = limb();
    let skin = bind(&mesh, &limb_bones());
    for target in [limb(), rod(0.0, 3.0, 0.2, 12)] {
        let copied = copy(&mesh, &skin, &target, 4).unwrap();
        assert_below(worst_along_x(&target, &copied, 0..target.positions.len(), &mesh, &skin), 1e-3);
    }
    copy(&mesh, &skin, &mesh, 1).unwrap();
}

#[test]
fn a_trouser_leg_ignores_the_other_leg_even_where_that_is_nearer() {
    let (mesh, skin) = legs(0.225);
    let trouser = moved(tube(0.5, 2.5, 0.235, 20), |p| p + Vec3::Y * 0.225);
    assert_eq!(range(&copy(&mesh, &skin, &trouser, 4).unwrap(), 0..trouser.positions.len(), 1).0, 1.0);
}

#[test]
fn a_loose_skirt_blends_between_the_legs() {
    let (mesh, skin) = legs(0.3);
    let skirt = lathe(20, 64, |along| (0.5 + along * 2.0, 0.6));
    let copied = copy(&mesh, &skin, &skirt, 4).unwrap();
    assert_below(steepest_edge(&skirt, &copied), 0.15);
    assert_above(range(&copied, vertices_where(&skirt, |p| p.y > 0.59), 1).0, 0.95);
}

#[test]
fn mismatched_inputs_are_refused_with_their_cause() {
    let (mesh, skin) = legs(0.3);
    let cause = |skin: &Skin, to: &Mesh| copy(&mesh, skin, to, 4).unwrap_err().to_string();
    assert!(cause(&skin, &moved(limb(), |p| p * 100.0)).contains("same units"));
    assert!(cause(&Skin::default(), &limb()).contains("one row for each"));
    assert!(cause(&Skin { weights: vec![0.0; skin.weights.len()], ..skin.clone() }, &limb()).contains("has none"));
}
