use std::collections::HashMap;

use sinew_geometry::Bvh;

use super::*;

fn levels_of(morphs: &[Morph], options: &LodOptions) -> Result<Lods> {
    let (mut model, rig) = (Model::new(&character(Preset::Human).mesh), quickly_rigged(Preset::Human));
    (model.skeleton, model.skin, model.morphs) = (Some(&rig.skeleton), Some(&rig.skin), morphs);
    lods(&model, options, &Progress::default())
}

/// A shape that pushes the top of the head forwards.
fn nod() -> Morph {
    let mesh = &character(Preset::Human).mesh;
    let chin = mesh.bounds().max.y - 0.2;
    let offsets = (0..).zip(&mesh.positions).filter(|own| own.1.y > chin);
    Morph::new("nod", offsets.map(|(vertex, at)| (vertex, Vec3::Z * 0.1 * (at.y - chin))).collect())
}

#[test]
fn levels_meet_their_budgets_and_bend_as_the_full_mesh_does() {
    let (mesh, rig) = (&character(Preset::Human).mesh, quickly_rigged(Preset::Human));
    let made = levels_of(&[], &LodOptions::new(&[5000, 1500])).unwrap();
    for (level, (budget, most)) in made.levels.iter().zip([(5000, 0.0005), (1500, 0.002)]) {
        let (own, skin) = (&level.copy.mesh, level.skin.as_ref().unwrap());
        assert!((budget * 9 / 10..=budget).contains(&own.triangles.len()));
        for pose in checks::test_poses(&rig.skeleton, rig.report.frame) {
            let matrices = rig.skeleton.pose(&pose.turns);
            let light = Bvh::new(&skin.deform(&own.positions, &matrices), &own.triangles);
            let full = rig.skin.deform(&mesh.positions, &matrices);
            let sum: f32 = full.iter().map(|&at| light.closest(at, f32::INFINITY).unwrap().distance).sum();
            assert!(sum / (full.len() as f32) < most * mesh.bounds().size(), "{budget}: {}", sum / full.len() as f32);
        }
    }
    assert!(with_threads(3, || levels_of(&[], &LodOptions::new(&[5000, 1500]))).unwrap() == made);
}

#[test]
fn a_level_drops_fingers_and_influences_on_the_same_skeleton() {
    let (mut options, skeleton) = (LodOptions::new(&[5000, 2000]), &quickly_rigged(Preset::Human).skeleton);
    (options.levels[1].drop_fingers, options.levels[1].influences) = (true, Some(2));
    let made = levels_of(&[], &options).unwrap();
    let is_finger = |joint: usize| skeleton.lineage(joint).skip(1).any(|up| has_bone(&skeleton.joints[up], Bone::Hand));
    for (level, (has_fingers, influences)) in made.levels.iter().zip([(true, 4), (false, 2)]) {
        let skin = level.skin.as_ref().unwrap();
        let vertices = 0..skin.vertex_count();
        assert_eq!(vertices.clone().any(|vertex| weight_on(skin, vertex, is_finger) > 0.0), has_fingers);
        assert!(vertices.clone().all(|vertex| (weight_on(skin, vertex, |_| true) - 1.0).abs() < 1e-4));
        assert_eq!(vertices.map(|vertex| skin.of(vertex).count()).max(), Some(influences));
    }
}

#[test]
fn a_split_head_has_every_shape_and_leaves_no_crack() {
    let mut options = LodOptions::new(&[3000]);
    options.split_head = true;
    let made = levels_of(&[nod()], &options).unwrap();
    for Remeshed { copy, skin, morphs, .. } in made.split.iter().chain(&made.levels) {
        let is_head = |vertex: usize| {
            copy.homes[copy.mesh.parts.iter().position(|part| part.vertices.contains(&vertex)).unwrap()].is_head
        };
        let moved: Vec<usize> = morphs[0].offsets.iter().map(|at| at.0 as usize).collect();
        assert!(moved.len() > 50 && moved.iter().all(|&vertex| is_head(vertex)));
        let place = |vertex: usize| copy.mesh.positions[vertex].to_array().map(f32::to_bits);
        let (head, body): (Vec<usize>, Vec<usize>) = (0..copy.vertices.len()).partition(|&vertex| is_head(vertex));
        let body: HashMap<_, _> = body.into_iter().map(|vertex| (place(vertex), vertex)).collect();
        let border: Vec<_> = head.into_iter().filter_map(|own| Some((own, *body.get(&place(own))?))).collect();
        assert!(border.len() >= 6);
        for (own, twin) in border {
            let skin = skin.as_ref().unwrap();
            assert!(!moved.contains(&own) && skin.of(own).eq(skin.of(twin)));
        }
    }
}

#[test]
fn wrong_budgets_are_refused_with_the_cause() {
    let cases: [(&[usize], &str); 4] = [
        (&[100], "too small for the skeleton"),
        (&[2000, 2000], "fewer triangles"),
        (&[0], "more than none"),
        (&[], "from 1"),
    ];
    for (budgets, cause) in cases {
        let error = levels_of(&[], &LodOptions::new(budgets)).unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
    }
    let whole = levels_of(&[], &LodOptions::new(&[1_000_000])).unwrap();
    assert_eq!(whole.report.levels[0].triangles, whole.report.triangles);
    assert!(whole.report.warnings[0].contains("is the full mesh"));
}
