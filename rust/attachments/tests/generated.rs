//! Detection on generated characters, whose parts are known.

use std::collections::{BTreeMap, HashSet};

use glam::{Affine3A, Quat, Vec3};
use sinew_attachments::{AttachOptions, add_spring_chains, attach};
use sinew_core::{Binding, Bone, Error, Frame, Joint, JointKind, Mesh, Progress, Region, Role, Side, Skeleton};
use sinew_generator::{Build, Character, Creature, Detail, Hair, Humanoid, PartKind, Pose, Preset, Skirt, Species};
use sinew_geometry::Surface;

/// The grown skeleton, and the vertices that each kind of bone moves.
struct Found {
    skeleton: Skeleton,
    vertices: BTreeMap<Bone, HashSet<u32>>,
}

impl Found {
    fn kinds(&self) -> Vec<Bone> {
        self.vertices.keys().copied().collect()
    }

    fn joints(&self, bone: Bone) -> impl Iterator<Item = &Joint> {
        self.skeleton.joints.iter().filter(move |joint| joint.role.is_some_and(|role| role.bone == bone))
    }

    /// The share of some vertices that a kind of bone moves.
    fn covers(&self, bone: Bone, vertices: &[u32]) -> f32 {
        vertices.iter().filter(|vertex| self.vertices[&bone].contains(vertex)).count() as f32 / vertices.len() as f32
    }
}

fn first_joint(region: &Region) -> usize {
    match &region.binding {
        Binding::Rigid(joint) => *joint,
        Binding::Chains(joints) => joints[0],
        other => panic!("unexpected binding {other:?}"),
    }
}

fn run(mesh: &Mesh, body: &Skeleton, frame: Frame, options: &AttachOptions) -> Found {
    let mut skeleton = body.clone();
    let regions = attach(&Surface::new(mesh), &mut skeleton, frame, options, &Progress::default()).unwrap();
    skeleton.validate().unwrap();
    assert_eq!(skeleton.joints[..body.joints.len()], body.joints);
    let names: HashSet<_> = skeleton.joints.iter().map(|joint| &joint.name).collect();
    assert_eq!(names.len(), skeleton.joints.len());
    let (mut vertices, mut seen) = (BTreeMap::<_, HashSet<_>>::new(), HashSet::new());
    for region in regions {
        assert!(region.vertices.iter().all(|&vertex| seen.insert(vertex)), "regions overlap");
        vertices.entry(skeleton.joints[first_joint(&region)].role.unwrap().bone).or_default().extend(region.vertices);
    }
    Found { skeleton, vertices }
}

fn find(character: &Character) -> Found {
    run(&character.mesh, &character.body_skeleton(), Frame::CANONICAL, &AttachOptions::default())
}

fn vertices_below(character: &Character, kind: PartKind, role: Role) -> Vec<u32> {
    let level = character.skeleton.joints[character.skeleton.find(role).unwrap()].position.y;
    character.vertices_of(kind).into_iter().filter(|&v| character.mesh.positions[v as usize].y < level).collect()
}

fn points_of(surface: &Surface, vertices: &[u32]) -> Vec<u32> {
    vertices.iter().map(|&vertex| surface.point_of_vertex[vertex as usize]).collect()
}

const THIGH: Role = Role::new(Bone::UpperLeg, Side::Left);
const HEAD: Role = Role::centre(Bone::Head);

#[test]
fn each_preset_gets_what_it_has_and_nothing_else() {
    use Bone::{Cape, Eye, Hair, Jaw, ShoulderPlate, Skirt};
    for &preset in Preset::ALL {
        let expected: &[Bone] = match preset {
            Preset::Chibi | Preset::Traveller | Preset::Fish => &[Eye],
            Preset::Knight => &[Eye, Cape, ShoulderPlate],
            Preset::Princess => &[Eye, Hair, Skirt],
            Preset::Figurine => &[Hair, Skirt],
            Preset::Hero => &[Eye, Hair, Cape, Skirt],
            Preset::Quadruped | Preset::Dragon => &[Jaw, Eye],
            _ => &[],
        };
        assert_eq!(find(&preset.generate()).kinds(), expected, "{preset}");
    }
}

#[test]
fn random_outfits_get_chains_on_the_right_vertices() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..16 {
        let design = Humanoid {
            build: random.choice([Build::Realistic, Build::Stylised, Build::Bulky]).unwrap(),
            pose: random.choice([Pose::T, Pose::A]).unwrap(),
            hair: random
                .choice([Hair::Bald, Hair::Short, Hair::Long, Hair::Ponytail, Hair::Braid, Hair::TwinTails])
                .unwrap(),
            skirt: random.choice([Skirt::None, Skirt::Short, Skirt::Long, Skirt::CoatTails]).unwrap(),
            cape: random.bool(),
            coat: random.bool(),
            trousers: random.bool(),
            belt: random.bool(),
            boots: random.bool(),
            ..Humanoid::default()
        };
        let character = design.generate();
        let found = find(&character);
        let expected = [
            (Bone::Hair, PartKind::LongHair, HEAD),
            (Bone::Cape, PartKind::Cape, THIGH),
            (Bone::Skirt, PartKind::Skirt, THIGH),
        ];
        for (bone, kind, below) in expected {
            let wanted = vertices_below(&character, kind, below);
            assert_eq!(found.vertices.contains_key(&bone), !wanted.is_empty(), "{bone:?} on {design:?}");
            if !wanted.is_empty() {
                assert!(found.covers(bone, &wanted) > 0.95, "{bone:?} on {design:?}");
                assert_eq!(found.covers(bone, &character.vertices_of(PartKind::Body)), 0.0, "{bone:?} on {design:?}");
            }
        }
    }
}

#[test]
fn fused_cloth_is_parted_from_the_legs() {
    for (skirt, cape) in [(Skirt::Short, false), (Skirt::Long, false), (Skirt::CoatTails, false), (Skirt::None, true)] {
        let character = Humanoid { skirt, cape, fused: true, ..Humanoid::default() }.generate();
        let (bone, kind) = if cape { (Bone::Cape, PartKind::Cape) } else { (Bone::Skirt, PartKind::Skirt) };
        let found = find(&character);
        assert_eq!(found.kinds(), [bone], "{skirt:?}");
        assert!(found.covers(bone, &vertices_below(&character, kind, THIGH)) > 0.9, "{skirt:?}");
        assert!(found.covers(bone, &vertices_below(&character, PartKind::Body, THIGH)) < 0.03, "{skirt:?}");
    }
}

#[test]
fn a_collar_under_the_chin_is_no_jaw() {
    let caped = Humanoid { build: Build::Stylised, cape: true, fused: true, ..Humanoid::default() };
    assert_eq!(find(&caped.generate()).kinds(), [Bone::Cape]);
}

#[test]
fn a_dress_with_no_legs_inside_gets_a_ring_of_chains() {
    let mut character = Preset::Princess.generate();
    let hidden: HashSet<u32> = vertices_below(&character, PartKind::Body, THIGH).into_iter().collect();
    character.mesh.triangles.retain(|triangle| !triangle.iter().any(|vertex| hidden.contains(vertex)));
    let found = find(&character);
    assert!(found.covers(Bone::Skirt, &vertices_below(&character, PartKind::Skirt, THIGH)) > 0.95);
    let quadrants: HashSet<_> =
        found.joints(Bone::Skirt).map(|joint| (joint.position.x > 0.0, joint.position.z > 0.0)).collect();
    assert_eq!(quadrants.len(), 4);
}

#[test]
fn symmetric_figures_get_mirrored_springs() {
    for preset in [Preset::Hero, Preset::Princess, Preset::Figurine] {
        let skeleton = find(&preset.generate()).skeleton;
        for joint in skeleton.joints.iter().filter(|joint| joint.kind == JointKind::Spring) {
            let twin = &skeleton.joints[skeleton.find(joint.role.unwrap().mirrored()).unwrap()];
            assert!(twin.position.abs_diff_eq(joint.position * Vec3::new(-1.0, 1.0, 1.0), 1e-5), "{}", joint.name);
        }
    }
}

#[test]
fn eyes_pivot_at_their_centres_and_leave_the_lashes() {
    for preset in [Preset::Hero, Preset::Traveller, Preset::Dragon, Preset::Fish] {
        let character = preset.generate();
        let found = find(&character);
        assert_eq!(found.vertices[&Bone::Eye], character.vertices_of(PartKind::Eye).into_iter().collect(), "{preset}");
        for eye in found.joints(Bone::Eye) {
            let truth = &character.skeleton.joints[character.skeleton.find(eye.role.unwrap()).unwrap()];
            assert!(eye.position.distance(truth.position) < 0.05 * truth.position.distance(truth.tail.unwrap()));
        }
    }
}

#[test]
fn a_jaw_carries_the_lower_teeth_and_not_the_upper() {
    for species in [Species::Quadruped, Species::Dragon, Species::Bird, Species::Fish, Species::CurvedSnake] {
        assert!(find(&Creature::plain(species).generate()).kinds().is_empty(), "{species:?}");
        let character = Creature { open_mouth: true, ..Creature::plain(species) }.generate();
        let found = find(&character);
        assert_eq!(found.kinds(), [Bone::Jaw], "{species:?}");
        let truth = &character.skeleton.joints[character.skeleton.find(Role::centre(Bone::Jaw)).unwrap()];
        let error = found.joints(Bone::Jaw).next().unwrap().position.distance(truth.position);
        assert!(error < 0.03 * character.mesh.bounds().size(), "{species:?}: the hinge is {error} out");
        assert!(
            character
                .vertices_of(PartKind::LowerTeeth)
                .iter()
                .all(|vertex| found.vertices[&Bone::Jaw].contains(vertex))
        );
        assert!(
            !character
                .vertices_of(PartKind::UpperTeeth)
                .iter()
                .any(|vertex| found.vertices[&Bone::Jaw].contains(vertex))
        );
    }
}

#[test]
fn plates_ride_helpers_on_the_clavicles() {
    let character = Preset::Knight.generate();
    let found = find(&character);
    assert_eq!(
        found.vertices[&Bone::ShoulderPlate],
        character.vertices_of(PartKind::ShoulderPlate).into_iter().collect()
    );
    for plate in found.joints(Bone::ShoulderPlate) {
        let clavicle = found.skeleton.find(Role::new(Bone::Shoulder, plate.role.unwrap().side));
        assert_eq!((plate.kind, plate.parent), (JointKind::Helper, clavicle));
    }
}

#[test]
fn scale_axes_winding_and_soup_change_nothing() {
    let turn = Quat::from_rotation_z(0.6) * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let place = Affine3A::from_scale_rotation_translation(Vec3::splat(100.0), turn, Vec3::new(300.0, -50.0, 20.0));
    for preset in [Preset::Hero, Preset::Dragon] {
        let character = preset.generate();
        let corners = character.mesh.triangles.iter().flat_map(|&[a, b, c]| [c, b, a]);
        let positions: Vec<Vec3> =
            corners.map(|v| place.transform_point3(character.mesh.positions[v as usize])).collect();
        let triangles = (0..positions.len() as u32 / 3).map(|row| [3 * row, 3 * row + 1, 3 * row + 2]).collect();
        let mut body = character.body_skeleton();
        for joint in &mut body.joints {
            joint.position = place.transform_point3(joint.position);
            joint.tail = joint.tail.map(|tail| place.transform_point3(tail));
        }
        let frame = Frame { up: turn * Vec3::Y, forward: turn * Vec3::Z };
        let moved = run(&Mesh::new(positions, triangles), &body, frame, &AttachOptions::default()).skeleton;
        let clean = find(&character).skeleton;
        assert_eq!(moved.joints.len(), clean.joints.len(), "{preset}");
        for (moved, clean) in moved.joints.iter().zip(&clean.joints) {
            assert_eq!(moved.role, clean.role);
            assert!(moved.position.distance(place.transform_point3(clean.position)) < 1.0, "{}", clean.name);
        }
    }
}

#[test]
fn a_dense_mesh_gets_the_same_kinds() {
    for preset in [Preset::Knight, Preset::Quadruped] {
        let dense = preset.design().generate(Detail::Cells(260));
        assert!(dense.mesh.positions.len() > 45_000);
        assert_eq!(find(&dense).kinds(), find(&preset.generate()).kinds());
    }
}

#[test]
fn a_foreign_skeleton_gets_only_what_it_lacks() {
    let hero = Preset::Hero.generate();
    let mut foreign = hero.skeleton.clone();
    let first_cape = foreign.find(Role::centre(Bone::Cape)).unwrap();
    foreign.joints.truncate(first_cape);
    for joint in &mut foreign.joints {
        let is_known = !matches!(joint.role.unwrap().bone, Bone::Hair | Bone::Skirt | Bone::Eye);
        (joint.role, joint.tail, joint.kind) = (joint.role.filter(|_| is_known), None, JointKind::Body);
    }
    foreign.joints[1].name = "left_cape".into();
    assert_eq!(run(&hero.mesh, &foreign, Frame::CANONICAL, &AttachOptions::default()).kinds(), [Bone::Cape]);
    for character in [hero, Preset::Dragon.generate(), Preset::Knight.generate()] {
        let again = run(&character.mesh, &find(&character).skeleton, Frame::CANONICAL, &AttachOptions::default());
        assert!(again.kinds().is_empty());
    }
}

#[test]
fn kinds_can_be_switched_off_and_points_excluded() {
    let hero = Preset::Hero.generate();
    let mut options = AttachOptions::default();
    (options.capes, options.eyes) = (false, false);
    options.excluded_points = points_of(&Surface::new(&hero.mesh), &hero.vertices_of(PartKind::LongHair));
    let found = run(&hero.mesh, &hero.body_skeleton(), Frame::CANONICAL, &options);
    assert_eq!(found.kinds(), [Bone::Skirt]);
    assert_eq!(found.covers(Bone::Skirt, &hero.vertices_of(PartKind::Cape)), 0.0);
}

#[test]
fn marked_regions_get_chains_through_them() {
    let cases = [
        (Preset::Hero, PartKind::LongHair, Bone::Hair),
        (Preset::Hero, PartKind::Cape, Bone::Cape),
        (Preset::Hero, PartKind::Skirt, Bone::Skirt),
        (Preset::Knight, PartKind::Prop, Bone::Cape),
    ];
    for (preset, kind, bone) in cases {
        let character = preset.generate();
        let (surface, mut skeleton) = (Surface::new(&character.mesh), character.body_skeleton());
        let marked = character.vertices_of(kind);
        let region =
            add_spring_chains(&surface, &mut skeleton, Frame::CANONICAL, &points_of(&surface, &marked), None).unwrap();
        assert_eq!(region.vertices, marked);
        assert!(skeleton.joints.len() >= first_joint(&region) + 2);
        for joint in &skeleton.joints[first_joint(&region)..] {
            assert_eq!((joint.kind, joint.role.unwrap().bone), (JointKind::Spring, bone));
            assert!(
                marked.iter().any(|&v| character.mesh.positions[v as usize].distance(joint.position) < 0.05),
                "{}",
                joint.name
            );
        }
    }
}

#[test]
fn bad_arguments_and_cancelling_leave_the_skeleton_alone() {
    let hero = Preset::Hero.generate();
    let (surface, mut skeleton, frame) = (Surface::new(&hero.mesh), hero.body_skeleton(), Frame::CANONICAL);
    for (points, bone) in [(&[u32::MAX][..], None), (&[], None), (&[0], None), (&[0, 1, 2], Some(Bone::Head))] {
        assert!(matches!(
            add_spring_chains(&surface, &mut skeleton, frame, points, bone),
            Err(Error::InvalidArgument(_))
        ));
    }
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(matches!(
        attach(&surface, &mut skeleton, frame, &AttachOptions::default(), &cancelled),
        Err(Error::Cancelled)
    ));
    assert_eq!(skeleton, hero.body_skeleton());
}

#[test]
fn nonsense_skeletons_do_no_harm() {
    let (hero, mut random) = (Preset::Hero.generate(), fastrand::Rng::with_seed(3));
    for spread in [0.0, 0.02, 0.1, 0.3, 1.0, 1e6] {
        let mut body = hero.body_skeleton();
        for joint in &mut body.joints {
            let offset = Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
            joint.position = if spread == 0.0 { Vec3::Y } else { joint.position + offset * spread };
            joint.tail = joint.tail.filter(|_| random.bool());
        }
        run(&hero.mesh, &body, Frame::CANONICAL, &AttachOptions::default());
    }
}

#[test]
fn a_row_of_three_like_balls_holds_no_eyes() {
    let mut character = Preset::Hero.generate();
    let left = character.skeleton.joints[character.skeleton.find(Role::new(Bone::Eye, Side::Left)).unwrap()].position;
    let mesh = &character.mesh;
    let of_eyes: HashSet<u32> = character.vertices_of(PartKind::Eye).into_iter().collect();
    let of_left = |triangle: &&[u32; 3]| of_eyes.contains(&triangle[0]) && mesh.positions[triangle[0] as usize].x > 0.0;
    let corners = mesh.triangles.iter().filter(of_left).flatten();
    let middle: Vec<Vec3> = corners.map(|&vertex| mesh.positions[vertex as usize] - Vec3::X * left.x).collect();
    for corners in middle.chunks(3) {
        let first = character.mesh.positions.len() as u32;
        character.mesh.positions.extend(corners);
        character.mesh.triangles.push([first, first + 1, first + 2]);
    }
    assert!(!find(&character).kinds().contains(&Bone::Eye));
}
