//! Fits skeletons to generated characters, whose true joints are known.

use std::{collections::BTreeSet, f32::consts::FRAC_PI_2};

use glam::{Affine3A, Quat, Vec3};
use sinew_anatomy::{Fit, FitOptions, fit};
use sinew_core::{Axis, BodyPlan, Bone, Error, JointKind, Mesh, Progress, Role, Side, Skeleton};
use sinew_generator::{Build, Character, Fingers, Hair, Humanoid, PartKind, Pose, Preset, Skirt};
use sinew_geometry::Surface;

const LIMBS: [Bone; 6] = [Bone::UpperArm, Bone::LowerArm, Bone::Hand, Bone::UpperLeg, Bone::LowerLeg, Bone::Foot];
const DIGITS: [Bone; 5] = [Bone::Thumb, Bone::Index, Bone::Middle, Bone::Ring, Bone::Little];

fn fit_with(mesh: &Mesh, options: &FitOptions) -> Fit {
    fit(&Surface::new(mesh), options, &Progress::default()).unwrap()
}

fn fitted(mesh: &Mesh) -> Fit {
    fit_with(mesh, &FitOptions::default())
}

fn at(skeleton: &Skeleton, role: Role) -> Vec3 {
    skeleton.joints[skeleton.find(role).unwrap_or_else(|| panic!("no {role}"))].position
}

fn chains(skeleton: &Skeleton, bone: Bone, side: Side) -> usize {
    let roles = skeleton.joints.iter().filter_map(|joint| joint.role);
    roles.filter(|role| role.bone == bone && role.side == side && role.link == 0).count()
}

fn moved(mesh: &Mesh, by: Affine3A) -> Mesh {
    Mesh { positions: mesh.positions.iter().map(|&point| by.transform_point3(point)).collect(), ..mesh.clone() }
}

/// The mean and the worst error of hips, head and limb joints, as shares of the height.
fn errors(character: &Character, skeleton: &Skeleton, by: Affine3A) -> (f32, f32) {
    let limbs = LIMBS.into_iter().flat_map(|bone| Side::BOTH.map(|side| Role::new(bone, side)));
    let error = |role: Role| by.inverse().transform_point3(at(skeleton, role)).distance(at(&character.skeleton, role));
    let height = character.mesh.bounds().extent().y;
    let all: Vec<f32> =
        limbs.chain([Bone::Hips, Bone::Head].map(Role::centre)).map(|role| error(role) / height).collect();
    (all.iter().sum::<f32>() / all.len() as f32, all.into_iter().fold(0.0, f32::max))
}

#[test]
fn every_preset_gets_its_plan_and_a_sound_tree() {
    for preset in Preset::ALL {
        let character = preset.generate();
        let found = fitted(&character.mesh);
        assert_eq!(found.plan, character.plan, "{preset}");
        assert_eq!(found.frame.up, Vec3::Y, "{preset}");
        assert!(
            found.plan == BodyPlan::Other || (found.frame.forward == Vec3::Z && found.confidence > 0.4),
            "{preset}"
        );
        found.skeleton.validate().unwrap();
        let joints = &found.skeleton.joints;
        assert_eq!(joints.iter().filter(|joint| joint.parent.is_none()).count(), 1, "{preset}");
        assert_eq!(
            joints.iter().filter_map(|joint| joint.role).collect::<BTreeSet<_>>().len(),
            joints.len(),
            "{preset}"
        );
    }
}

#[test]
fn humanoid_joints_are_where_the_body_was_built_around_them() {
    use Preset::*;
    for preset in
        [Human, HumanAPose, HumanArmsDown, Chibi, Bulky, Neckless, Traveller, Knight, Princess, Figurine, Hero]
    {
        let character = preset.generate();
        let found = fitted(&character.mesh);
        let (mean, worst) = errors(&character, &found.skeleton, Affine3A::IDENTITY);
        assert!(found.humanoid && mean < 0.03 && worst < 0.075, "{preset}: mean {mean}, worst {worst}");
    }
}

#[test]
fn a_symmetric_mesh_gets_a_symmetric_skeleton() {
    for preset in [Preset::Demon, Preset::Dragon, Preset::Spider] {
        let found = fitted(&preset.generate().mesh);
        assert!(found.symmetric);
        for joint in &found.skeleton.joints {
            let twin = at(&found.skeleton, joint.role.unwrap().mirrored());
            assert!(twin.distance(joint.position * Vec3::new(-1.0, 1.0, 1.0)) < 0.002, "{preset} {}", joint.name);
        }
    }
}

#[test]
fn hands_get_the_fingers_that_they_have() {
    for (fingers, expected) in
        [(Fingers::Count(5), 5), (Fingers::Count(4), 4), (Fingers::Count(3), 3), (Fingers::Mitten, 2)]
    {
        let character = Humanoid { fingers, ..Humanoid::default() }.generate();
        let skeleton = fitted(&character.mesh).skeleton;
        for side in Side::BOTH {
            assert_eq!(DIGITS.map(|bone| chains(&skeleton, bone, side)).iter().sum::<usize>(), expected);
            for bone in [Bone::Thumb, Bone::Index] {
                let role = Role::new(bone, side).link(2);
                assert!(at(&skeleton, role).distance(at(&character.skeleton, role)) < 0.025, "{fingers:?} {role}");
            }
        }
    }
}

#[test]
fn scale_origin_up_and_facing_are_detected() {
    let turns = [
        Quat::from_rotation_x(FRAC_PI_2),
        Quat::from_rotation_y(FRAC_PI_2),
        Quat::from_rotation_y(2.0 * FRAC_PI_2),
        Quat::from_rotation_y(0.6),
    ];
    for preset in [Preset::HumanAPose, Preset::Quadruped] {
        let character = preset.generate();
        let upright = fitted(&character.mesh).skeleton;
        for turn in turns {
            let by = Affine3A::from_scale_rotation_translation(Vec3::splat(100.0), turn, Vec3::new(70.0, -150.0, 40.0));
            let found = fitted(&moved(&character.mesh, by));
            assert!(found.frame.rotation().angle_between(turn) < 0.02, "{preset} turned by {turn}: {:?}", found.frame);
            let head = Role::centre(Bone::Head);
            assert!(at(&found.skeleton, head).distance(by.transform_point3(at(&upright, head))) < 3.0);
        }
    }
}

#[test]
fn soup_holes_and_flipped_faces_change_little() {
    let character = Preset::HumanAPose.generate();
    let (mut random, mut positions) = (fastrand::Rng::with_seed(3), Vec::new());
    for &(mut triangle) in &character.mesh.triangles {
        random.shuffle(&mut triangle);
        if random.f32() > 0.02 {
            positions.extend(triangle.map(|vertex| character.mesh.positions[vertex as usize]));
        }
    }
    let triangles = (0..positions.len() as u32 / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    let (mean, _) = errors(&character, &fitted(&Mesh::new(positions, triangles)).skeleton, Affine3A::IDENTITY);
    assert!(mean < 0.02, "{mean}");
}

#[test]
fn plans_compose() {
    let dragon = fitted(&Preset::Dragon.generate().mesh).skeleton;
    assert_eq!([Bone::Leg, Bone::Wing].map(|bone| chains(&dragon, bone, Side::Left)), [2, 1]);
    assert!(chains(&dragon, Bone::WingFinger, Side::Left) >= 2);
    assert!(dragon.find(Role::centre(Bone::Neck).link(1)).and(dragon.find(Role::centre(Bone::Tail).link(3))).is_some());

    let demon = fitted(&Preset::Demon.generate().mesh);
    assert!(demon.humanoid && chains(&demon.skeleton, Bone::WingFinger, Side::Right) >= 2);

    let fox = fitted(&Preset::Foxfolk.generate().mesh).skeleton;
    for role in [Role::centre(Bone::Tail), Role::new(Bone::Ear, Side::Left)] {
        assert_eq!(fox.joints[fox.find(role).unwrap()].kind, JointKind::Spring);
    }
    assert!(fox.find(Role::new(Bone::LowerLeg, Side::Left).link(1)).is_some(), "a digitigrade leg has a hock");
}

#[test]
fn a_cape_is_no_limb_and_a_sword_is_a_prop() {
    let knight = Preset::Knight.generate();
    let surface = Surface::new(&knight.mesh);
    let found = fitted(&knight.mesh);
    let sword =
        surface.shell_of_point[surface.point_of_vertex[knight.vertices_of(PartKind::Prop)[0] as usize] as usize];
    let prop = found.props.iter().find(|prop| prop.shell == sword as usize).unwrap();
    assert_eq!(found.skeleton.joints[prop.joint].role, Some(Role::new(Bone::Hand, Side::Right)));
    assert_eq!([Bone::Limb, Bone::Wing].map(|bone| chains(&found.skeleton, bone, Side::Left)), [0, 0]);
}

#[test]
fn a_pin_holds_and_its_neighbours_follow() {
    let mesh = Preset::Human.generate().mesh;
    let free = fitted(&mesh).skeleton;
    let [elbow, wrist] = [Bone::LowerArm, Bone::Hand].map(|bone| Role::new(bone, Side::Right));
    let pin = at(&free, wrist) + Vec3::X * 0.08;
    let pinned = fit_with(&mesh, &FitOptions { pins: vec![(wrist, pin)], ..FitOptions::default() }).skeleton;
    assert_eq!(at(&pinned, wrist), pin);
    assert!(at(&pinned, elbow).x - at(&free, elbow).x > 0.02);
    assert_eq!(at(&pinned, elbow.mirrored()), at(&free, elbow.mirrored()));
}

#[test]
fn the_user_overrides_plan_and_axes() {
    let mesh = Preset::Quadruped.generate().mesh;
    for plan in BodyPlan::ALL {
        let options =
            FitOptions { plan: Some(plan), up: Some(Axis::PosY), forward: Some(Axis::NegZ), ..FitOptions::default() };
        let found = fit_with(&mesh, &options);
        assert_eq!((found.plan, found.frame.forward), (plan, Vec3::NEG_Z));
        found.skeleton.validate().unwrap();
        if plan == BodyPlan::Octopod {
            assert!(found.confidence < 0.3 && found.warnings.iter().any(|warning| warning.contains("8 legs")));
        }
    }
    let parallel = FitOptions { up: Some(Axis::PosY), forward: Some(Axis::NegY), ..FitOptions::default() };
    assert!(matches!(fit(&Surface::new(&mesh), &parallel, &Progress::default()), Err(Error::InvalidArgument(_))));
}

#[test]
fn any_heap_of_triangles_gets_a_valid_skeleton_under_any_plan() {
    for seed in 0..48 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, scale) = (random.u32(1..24), Vec3::from_array([(); 3].map(|()| random.f32().powi(3) + 1e-4)));
        let (mut positions, spread) = (Vec::new(), random.f32());
        for _ in 0..count {
            let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * scale;
            let centre = point();
            positions.extend([(); 3].map(|()| centre + point() * spread));
        }
        let mesh = Mesh::new(positions, (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect());
        let plan = BodyPlan::ALL.get(seed as usize % 12).copied();
        fit_with(&mesh, &FitOptions { plan, ..FitOptions::default() }).skeleton.validate().unwrap();
    }
}

#[test]
fn any_outfit_on_any_build_is_still_a_humanoid() {
    let mut faults = Vec::new();
    for seed in 0..32 {
        let mut random = fastrand::Rng::with_seed(seed);
        let builds = [Build::Realistic, Build::Stylised, Build::Chibi, Build::Bulky, Build::Neckless];
        let hairs = [Hair::Bald, Hair::Short, Hair::Long, Hair::Ponytail, Hair::Braid, Hair::TwinTails];
        let [tail, ears, wings, cape, coat, boots, backpack, shoulder_plates, fused] =
            [(); 9].map(|()| random.f32() < 0.25);
        let design = Humanoid {
            build: random.choice(builds).unwrap(),
            pose: random.choice([Pose::T, Pose::A]).unwrap(),
            hair: random.choice(hairs).unwrap(),
            skirt: random.choice([Skirt::None, Skirt::None, Skirt::Short, Skirt::Long, Skirt::CoatTails]).unwrap(),
            tail,
            ears,
            wings,
            cape,
            coat,
            boots,
            backpack,
            shoulder_plates,
            fused,
            ..Humanoid::default()
        };
        let character = design.generate();
        let found = fitted(&character.mesh);
        let mean = if found.humanoid { errors(&character, &found.skeleton, Affine3A::IDENTITY).0 } else { 1.0 };
        if mean > 0.05 {
            faults.push(format!("seed {seed}: {mean} {} {:?} {design:?}", found.plan, found.frame));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
