use glam::{Quat, Vec3, vec3};
use sinew_check::{BendTest, Fault, RigReport, check_rig};
use sinew_core::{Bone, Frame, Joint, JointKind, Role, Side};

use crate::{faults, figure::Figure};

fn report_after(change: impl FnOnce(&mut Figure)) -> RigReport {
    let mut figure = Figure::new();
    change(&mut figure);
    check_rig(&figure.mesh, &figure.skeleton, &figure.skin, Frame::CANONICAL)
}

fn value(report: &RigReport, test: BendTest) -> f32 {
    report.bend.iter().find(|measure| measure.test == test).unwrap().value
}

fn failed(report: &RigReport) -> Vec<BendTest> {
    report.bend.iter().filter(|measure| !measure.passed).map(|measure| measure.test).collect()
}

#[test]
fn an_even_blend_loses_what_linear_skinning_predicts() {
    let report = report_after(|_| ());
    assert_eq!(report.findings, []);
    // Half of a quarter turn shrinks a ring by cos 45° in one direction when it bends, and in both when it twists.
    for (test, expected) in [
        (BendTest::ElbowSection, 70.7),
        (BendTest::KneeSection, 70.7),
        (BendTest::WristSection, 50.0),
        (BendTest::HipSection, 100.0),
        (BendTest::ChestDrag, 0.0),
    ] {
        assert!((value(&report, test) - expected).abs() < 1.5, "{test:?}: {}", value(&report, test));
    }
}

#[test]
fn the_numbers_do_not_depend_on_axes_scale_or_origin() {
    let (mut figure, turn) = (Figure::new(), Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let map = |point: Vec3| turn * point * 100.0 + 500.0;
    figure.mesh.positions.iter_mut().for_each(|point| *point = map(*point));
    figure.skeleton.joints.iter_mut().for_each(|j| (j.position, j.tail) = (map(j.position), j.tail.map(map)));
    let moved = check_rig(&figure.mesh, &figure.skeleton, &figure.skin, Frame { up: Vec3::Z, forward: Vec3::NEG_Y });
    for measure in report_after(|_| ()).bend {
        assert!((value(&moved, measure.test) - measure.value).abs() < 1.0, "{measure:?}");
    }
}

#[test]
fn a_driven_twist_joint_cures_the_candy_wrapper() {
    let report = report_after(|figure| {
        for side in Side::BOTH {
            let (elbow, hand) = (figure.joint(Bone::LowerArm, side), figure.joint(Bone::Hand, side));
            let [middle, wrist] = [0.65, 0.8].map(|x| vec3(x * side.sign(), 1.4, 0.0));
            let joint = Joint::with_role(Role::new(Bone::LowerArmTwist, side), Some(elbow), middle, wrist);
            let twist = figure.skeleton.push(Joint { kind: JointKind::Twist, ..joint });
            figure.reweigh(|point| match point.x * side.sign() {
                x @ 0.56..0.68 => Some((elbow, twist, (x - 0.56) / 0.12)),
                x @ 0.68.. => Some((twist, hand, ((x - 0.68) / 0.12).min(1.0))),
                _ => None,
            });
        }
    });
    // Half of an eighth of a turn: cos² 22.5°.
    assert!((value(&report, BendTest::WristSection) - 85.4).abs() < 1.5, "{:?}", report.bend);
}

#[test]
fn ribs_weighted_to_the_arm_are_dragged() {
    let report = report_after(|figure| {
        let arm = figure.joint(Bone::UpperArm, Side::Right);
        figure.reweigh(|p| ((-0.16..-0.05).contains(&p.x) && (1.0..1.3).contains(&p.y)).then_some((1, arm, 0.6)));
    });
    assert!(failed(&report).contains(&BendTest::ChestDrag), "{:?}", report.bend);
    let finding = report.findings.iter().find(|finding| finding.message.starts_with("ribs")).unwrap();
    assert_eq!(finding.places[0].joint.as_deref(), Some("right_upper_arm"));
}

#[test]
fn trousers_are_pierced_only_if_they_stay_behind() {
    let with_trousers = |follow: bool| {
        report_after(|figure| {
            for side in Side::BOTH {
                let joint = if follow { figure.joint(Bone::UpperLeg, side) } else { 0 };
                figure.tube([0.87, 0.55].map(|y| vec3(0.1 * side.sign(), y, 0.0)), 0.07, |_| (joint, 0, 0.0));
            }
        })
    };
    assert!(value(&with_trousers(true), BendTest::Pierced) < 0.1);
    assert!(value(&with_trousers(false), BendTest::Pierced) > 1.0, "{:?}", with_trousers(false).bend);
}

#[test]
fn scattered_weights_overstretch() {
    let report = report_after(|figure| {
        let hand = figure.joint(Bone::Hand, Side::Left);
        figure.reweigh(|p| (p.x.abs() < 0.16 && p.y > 1.0 && p.z > 0.1).then_some((hand, 0, 0.0)));
    });
    assert!(value(&report, BendTest::Stretch) > 3.0 + value(&report_after(|_| ()), BendTest::Stretch));
}

#[test]
fn each_fault_of_structure_is_counted() {
    let found = |change: fn(&mut Figure)| faults(&report_after(change).findings);
    assert_eq!(found(|f| f.skin.weights[200..206].fill(0.0)), [(Fault::UnweightedVertices, 3)]);
    assert_eq!(found(|f| f.skin.weights[200] += 0.2), [(Fault::InvalidWeights, 1)]);
    assert_eq!(found(|f| f.skin.weights[200] = f32::NAN), [(Fault::InvalidWeights, 1)]);
    assert_eq!(found(|f| f.skin.joints[2] = 2), [(Fault::SplitSeams, 1)]);
    assert_eq!(found(|f| f.skeleton.joints[2].name = "hips".into()), [(Fault::DuplicateNames, 1)]);
    assert_eq!(found(|f| f.skeleton.joints[2].role = None), [(Fault::MissingRoles, 1)]);
    assert_eq!(found(|f| f.skeleton.joints[2].position.z = 0.4), [(Fault::JointsOutside, 1)]);
    assert_eq!(found(|f| f.skeleton.joints[1].parent = None), [(Fault::SeveralRoots, 2)]);
    assert_eq!(found(|f| f.skin.joints[0] = 900), [(Fault::Unusable, 1)]);
    assert_eq!(found(|f| f.skin.weights.truncate(10)), [(Fault::Unusable, 1)]);
}
