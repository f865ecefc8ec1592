//! Opening a sealed face, judged by what shows from the front.

use sinew::{
    formats::Document,
    glam::{Vec2, Vec3Swizzles, vec2},
};
use sinew_geometry::Bvh;

use super::{painted_bust::*, *};

static SEALED: LazyLock<Document> = LazyLock::new(|| formats::read_bytes("bust.glb", GLB.clone()).unwrap());
static OPENED: LazyLock<OpenFace> = LazyLock::new(|| on_bust(open_face, |_| ()).unwrap());
/// The opened bust, as a reader of its file has it.
static WRITTEN: LazyLock<Document> = LazyLock::new(|| {
    let glb = SEALED.with_copy(&OPENED.model.copy, None, &OPENED.shapes.new_morphs()).unwrap();
    formats::read_bytes("opened.glb", glb).unwrap()
});

fn on_bust<T>(
    job: fn(&Model, &FaceOptions, &Progress) -> Result<T>,
    change: impl FnOnce(&mut FaceOptions),
) -> Result<T> {
    let (mut model, paint) = (Model::new(&SEALED.mesh), SEALED.paint().unwrap());
    let painter = |triangle, shares| paint.colour(triangle, shares);
    model.paint = Some(&painter);
    job(&model, &options(change), &Progress::default())
}

/// The material and the colour that show at each point, in some shapes.
fn seen<'a>(document: &'a Document, shapes: &[&str], points: &[Vec2]) -> Vec<(&'a str, Vec3)> {
    let (mesh, paint) = (&document.mesh, document.paint().unwrap());
    let mut posed = mesh.positions.clone();
    for morph in document.morphs().unwrap().iter().filter(|morph| shapes.contains(&morph.name.as_str())) {
        morph.offsets.iter().for_each(|&(vertex, by)| posed[vertex as usize] += by);
    }
    let bvh = Bvh::new(&posed, &mesh.triangles);
    let look = |at: &Vec2| {
        let hit = bvh.ray(at.extend(1.0), Vec3::NEG_Z, 2.0).unwrap();
        let corners = mesh.triangles[hit.triangle].map(|vertex| posed[vertex as usize]);
        let shares = sinew_geometry::closest_on_triangle(at.extend(1.0 - hit.distance), corners);
        let part = mesh.parts.iter().find(|part| part.triangles.contains(&hit.triangle)).unwrap();
        (part.material.as_str(), paint.colour(hit.triangle, shares))
    };
    points.iter().map(look).collect()
}

fn grid(centre: Vec2, radii: Vec2) -> Vec<Vec2> {
    let step = |index: usize| (index as f32 + 0.37) / 20.0 - 1.0;
    (0..40 * 40).map(|at| centre + radii * vec2(step(at % 40), step(at / 40))).collect()
}

fn inside_left_eye() -> Vec<Vec2> {
    grid(EYE, EYE_RADII).into_iter().filter(|&at| ((at - EYE) / EYE_RADII).length() < 0.9).collect()
}

fn share<T>(all: &[T], test: impl Fn(&T) -> bool) -> f32 {
    all.iter().filter(|own| test(own)).count() as f32 / all.len() as f32
}

#[test]
fn the_contours_are_found_where_they_were_painted() {
    let found = OPENED.shapes.report.opened.as_ref().unwrap();
    assert!(found.eyes && found.mouth);
    let tolerance = 0.03 * 2.0 * EYE.x;
    let off = |at: &Vec3| {
        let from_middle = at.xy().abs() - EYE;
        (from_middle.length() * (1.0 - 1.0 / (from_middle / EYE_RADII).length())).abs()
    };
    for lid in found.lids.as_flattened() {
        assert!(lid.iter().map(off).sum::<f32>() / (lid.len() as f32) < tolerance, "{lid:?}");
    }
    let line: Vec<Vec2> = found.lips.iter().map(|at| at.xy()).collect();
    assert!(share(&seen(&SEALED, &[], &line), |own| own.1.x < 0.25) > 0.85);
    assert!((found.lips.last().unwrap().x - MOUTH_CORNER.x).abs() < 2.0 * tolerance);
    assert_eq!(&on_bust(find_sealed, |_| ()).unwrap(), found);
}

#[test]
fn at_rest_it_looks_as_it_did() {
    let points = grid(vec2(0.0, 1.59), vec2(0.055, 0.055));
    let pairs: Vec<_> = seen(&SEALED, &[], &points).into_iter().zip(seen(&WRITTEN, &[], &points)).collect();
    assert!(share(&pairs, |(before, after)| before.1.distance(after.1) > 0.2) < 0.01);
}

#[test]
fn a_blink_covers_its_own_eye_with_skin() {
    let is_eye = |own: &(&str, Vec3)| own.0 == "Sinew eyes";
    let shut = seen(&WRITTEN, &["eyeBlinkLeft"], &inside_left_eye());
    assert!(share(&shut, is_eye) < 0.03);
    assert!(share(&shut, |own| own.1.distance(SKIN) < 0.1) > 0.7);
    assert!(share(&seen(&WRITTEN, &["eyeBlinkRight"], &inside_left_eye()), is_eye) > 0.9);
}

#[test]
fn the_iris_follows_the_gaze() {
    let points = inside_left_eye();
    let iris = |document: &Document, shape: &str| {
        let dark = seen(document, &[shape], &points).into_iter().zip(&points).filter(|own| own.0.1.x < 0.1);
        let dark: Vec<Vec2> = dark.map(|own| *own.1).collect();
        dark.iter().sum::<Vec2>() / dark.len() as f32
    };
    let moved = |shape: &str| iris(&WRITTEN, shape) - iris(&SEALED, "");
    assert!(moved("").length() < 5e-4, "{}", moved(""));
    assert!(moved("eyeLookOutLeft").x > 0.003 && moved("eyeLookInLeft").x < -0.003);
}

#[test]
fn an_open_jaw_shows_teeth_and_no_skin_across_the_gap() {
    for x in [-0.012, 0.001, 0.012] {
        let points: Vec<Vec2> = (0..200).map(|step| vec2(x, MOUTH_CORNER.y + 0.01 - 0.00025 * step as f32)).collect();
        let is_inside = |own: &(&str, Vec3)| own.0.starts_with("Sinew");
        assert!(share(&seen(&WRITTEN, &[], &points), is_inside) < 0.01);
        let column = seen(&WRITTEN, &["jawOpen"], &points);
        let gap = &column[column.iter().position(is_inside).unwrap()..=column.iter().rposition(is_inside).unwrap()];
        assert!(gap.len() > 30 && gap.iter().all(is_inside), "{x}");
        assert!(gap.iter().any(|own| own.0 == "Sinew teeth"), "{x}");
    }
}

#[test]
fn all_52_shapes_move_and_the_map_leads_back() {
    let OpenFace { model, shapes, .. } = &*OPENED;
    assert_eq!(shapes.morphs.iter().filter(|morph| !morph.offsets.is_empty()).count(), Shape::COUNT);
    for (part, home) in model.copy.mesh.parts.iter().zip(&model.copy.homes).filter(|own| own.1.material.is_none()) {
        assert_eq!(part.material, SEALED.mesh.parts[home.part].material);
        for vertex in model.copy.vertices[part.vertices.clone()].iter().filter(|own| own.position.y < 1.5) {
            assert!(vertex.place.blend(&SEALED.mesh.positions).distance(vertex.position) < 1e-5);
        }
    }
}

#[test]
fn an_opened_face_is_recognised_and_measured() {
    let (mut head, morphs) = (Head::new(&WRITTEN.mesh), WRITTEN.morphs().unwrap());
    head.morphs = &morphs;
    let check = check_face(&head, &FaceOptions::default(), &Progress::default()).unwrap();
    assert!(check.closure.iter().all(|closure| closure.is_some_and(|own| own > 0.97)), "{:?}", check.closure);
    assert!(check.open_gap.unwrap() > 0.3);
}

#[test]
fn the_new_parts_are_weighted_as_the_skin_that_they_join() {
    let (mut skeleton, mesh) = (Skeleton::default(), &SEALED.mesh);
    skeleton.push(Joint::new("low", None, Vec3::Y));
    skeleton.push(Joint::new("high", Some(0), 1.6 * Vec3::Y));
    let weights = mesh.positions.iter().map(|at| ((at.y - 1.5) / 0.15).clamp(0.01, 0.99));
    let weights = weights.flat_map(|high| [1.0 - high, high]).collect();
    let skin = Skin { influences: 2, joints: [0, 1].repeat(mesh.positions.len()), weights };
    let (mut model, paint) = (Model::new(mesh), SEALED.paint().unwrap());
    let painter = |triangle, shares| paint.colour(triangle, shares);
    model.paint = Some(&painter);
    (model.skeleton, model.skin) = (Some(&skeleton), Some(&skin));
    let opened = open_face(&model, &FaceOptions::default(), &Progress::default()).unwrap().model;
    let report = check(&opened.copy.mesh, Some((&skeleton, &opened.skin.unwrap())), &Progress::default()).unwrap();
    assert!(report.rig.unwrap().findings.iter().all(|finding| finding.fault != checks::Fault::SplitSeams));
}

#[test]
fn a_pin_moves_its_contour() {
    let landmark = |found: &SealedReport| {
        Vec3::from(found.landmarks.iter().find(|own| own.landmark == Landmark::LeftUpperLid).unwrap().position)
    };
    let wanted = landmark(OPENED.shapes.report.opened.as_ref().unwrap()) + 0.003 * Vec3::Y;
    let found = on_bust(find_sealed, |options| options.edits.set_pin(Landmark::LeftUpperLid, wanted)).unwrap();
    assert!(landmark(&found).xy().distance(wanted.xy()) < 5e-4);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    LazyLock::force(&SEALED);
    assert!(with_threads(3, || on_bust(open_face, |_| ())).unwrap() == *OPENED);
}

#[test]
fn a_head_with_no_face_is_refused_and_one_that_opens_is_not_cut() {
    let (blank, progress) = (lathed(), Progress::default());
    let error = open_face(&Model::new(&blank), &FaceOptions::default(), &progress).unwrap_err();
    assert!(matches!(&error, Error::InvalidInput(cause) if cause.contains("no face")), "{error}");

    let (mut model, paint) = (Model::new(&WRITTEN.mesh), WRITTEN.paint().unwrap());
    let (painter, morphs) = (|triangle, shares| paint.colour(triangle, shares), WRITTEN.morphs().unwrap());
    model.paint = Some(&painter);
    model.morphs = &morphs;
    let again = open_face(&model, &FaceOptions::default(), &progress).unwrap();
    assert_eq!(again.model.copy.mesh.triangles.len(), WRITTEN.mesh.triangles.len());
    assert!(again.shapes.report.warnings.iter().any(|warning| warning.contains("nothing is cut")));
}

#[test]
fn a_level_of_detail_still_blinks_and_keeps_its_texture() {
    let (mut model, morphs) = (Model::new(&WRITTEN.mesh), WRITTEN.morphs().unwrap());
    let uvs = WRITTEN.uvs_and_colours().unwrap().0;
    (model.morphs, model.uvs) = (&morphs, &uvs);
    let made = lods(&model, &LodOptions::new(&[3000]), &Progress::default()).unwrap();
    let level = formats::read_bytes("level.glb", WRITTEN.with_copy(&made.levels[0].copy, None, &[]).unwrap()).unwrap();
    assert!(level.mesh.triangles.len() <= 3000);
    assert!(share(&seen(&level, &["eyeBlinkLeft"], &inside_left_eye()), |own| own.0 == "Sinew eyes") < 0.03);
    let points = grid(vec2(0.0, 1.59), vec2(0.055, 0.055));
    let pairs: Vec<_> = seen(&WRITTEN, &[], &points).into_iter().zip(seen(&level, &[], &points)).collect();
    assert!(share(&pairs, |(full, light)| full.1.distance(light.1) > 0.2) < 0.02);
}
