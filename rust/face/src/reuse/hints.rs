//! An artist's blink and vowels show where the eyes and the mouth are, even when geometry does not.

use glam::Vec3;
use sinew_core::{Bounds, Frame, Mesh};
use sinew_geometry::Surface;
use sinew_morphs::{Morph, spellings};

use super::names::{self, Names, SIDES};
use crate::{Face, FaceEdits, Landmark, MouthKind, PartKind, Selector};

/// A vertex is part of a feature if it moves more than this share of the most that any does.
const STRONG: f32 = 0.3;
/// It moves at all if it does more than this share. Exporters leave rounding error on the whole body.
const SLIGHT: f32 = 0.01;
/// The found eye is another thing if it is further than this from the blink, in eye distances.
const EYE_SLACK: f32 = 0.25;
/// The found lips are if they are further than this above or below all that a vowel moves.
const MOUTH_SLACK: f32 = 0.05;

/// Edits that move a face's eyes to where its own shapes blink, if it was not found there and the user has not said.
pub fn eyes_from_shapes(
    mesh: &Mesh,
    morphs: &[Morph],
    found: Result<&Face, Frame>,
    edits: &FaceEdits,
) -> Option<FaceEdits> {
    let (names, frame) = ([Landmark::LeftEye, Landmark::RightEye], found.map_or_else(|frame| frame, Face::frame));
    if edits.pins_an_eye() {
        return None;
    }
    let is_pair = |lids: Vec<(Vec3, Vec3)>| {
        let across = |at: Vec3| at.dot(frame.left());
        let span = Bounds::of(lids.iter().map(|lid| Vec3::splat(across(lid.0))));
        let eyes = [1.0, -1.0].map(|side| {
            let own = lids.iter().filter(|lid| side * (across(lid.0) - span.centre().x) > 0.0);
            centre(own.map(|&(at, by)| (at + 0.5 * by, by)))
        });
        // One eye alone would split too, but with no gap between its halves.
        let has_gap = lids.iter().all(|lid| (across(lid.0) - span.centre().x).abs() > 0.04 * span.size());
        eyes[0].zip(eyes[1]).map(<[Vec3; 2]>::from).filter(|_| has_gap)
    };
    let (eyes, name) =
        names::BLINK.iter().find_map(|name| Some((is_pair(strong(mesh, named(morphs, name)))?, name)))?;
    let agrees = |face: &Face| {
        let miss = |eye: usize| (face.landmarks()[names[eye]] - eyes[eye]).reject_from(frame.forward).length();
        miss(0).max(miss(1)) < EYE_SLACK * eyes[0].distance(eyes[1])
    };
    if found.is_ok_and(agrees) {
        return None;
    }
    let mut edits = edits.clone();
    names.into_iter().zip(eyes).for_each(|(name, at)| edits.set_pin(name, at));
    if let beads @ [_, _] = &whole_shells(mesh, named(morphs, name))[..] {
        beads.iter().for_each(|&at| edits.suggest_part(Selector::Piece(at), PartKind::Eyeball));
    }
    Some(edits)
}

/// The same for the mouth, from a vowel that moves the lips more than the jaw.
pub fn mouth_from_shapes(mesh: &Mesh, morphs: &[Morph], face: &Face, edits: &FaceEdits) -> Option<FaceEdits> {
    const VOWELS: [Names; 3] = [names::U, names::I, names::O];
    let (space, handles) = (face.space(), Landmark::HANDLES[2]);
    if handles.iter().any(|&name| edits.pin(name).is_some()) {
        return None;
    }
    let vowel = VOWELS.into_iter().flatten().find_map(|name| named(morphs, name).next())?;
    let lips = strong(mesh, [vowel]);
    let (bounds, middle) =
        (Bounds::of(lips.iter().map(|lip| space.local(lip.0))), space.local(centre(lips.iter().copied())?));
    let found = space.local(face.landmarks()[Landmark::UpperLip].midpoint(face.landmarks()[Landmark::LowerLip]));
    let is_on_face = middle.x.abs() < 0.25 && middle.length() < 3.0 && bounds.extent().x > 0.02;
    let agrees = (bounds.min.y - MOUTH_SLACK..bounds.max.y + MOUTH_SLACK).contains(&found.y);
    if !is_on_face || agrees && face.mouth().kind != MouthKind::Painted {
        return None;
    }
    let mut edits = edits.clone();
    let places = [bounds.min.x, bounds.max.x, middle.x, middle.x].map(|x| space.world(middle.with_x(x)));
    handles.into_iter().zip(places).for_each(|(name, at)| edits.set_pin(name, at));
    whole_shells(mesh, [vowel])
        .into_iter()
        .take(1)
        .for_each(|at| edits.suggest_part(Selector::Piece(at), PartKind::Lips));
    Some(edits)
}

/// A point on each shell that some shapes move, largest first, if they move each from end to end. Such a feature is stuck on.
fn whole_shells<'a>(mesh: &Mesh, morphs: impl IntoIterator<Item = &'a Morph>) -> Vec<Vec3> {
    let surface = Surface::new(mesh);
    let mut moves = vec![false; surface.points.len()];
    for (vertex, _) in further_than(SLIGHT, morphs) {
        moves[surface.point_of_vertex[vertex as usize] as usize] = true;
    }
    let mut found = Vec::new();
    for shell in &surface.shells {
        let moved = shell.points.iter().filter(|&&at| moves[at as usize]).map(|&at| surface.points[at as usize]);
        let Some(first) = moved.clone().next() else { continue };
        // By size, since a plain body can have fewer vertices than the mouth that is fused to it.
        if Bounds::of(moved).size() < 0.8 * shell.bounds.size() {
            return Vec::new();
        }
        found.push(first);
    }
    found
}

/// The shapes that have a name, with or without a side.
fn named<'a>(morphs: &'a [Morph], name: &'a str) -> impl Iterator<Item = &'a Morph> {
    let is_named =
        move |own: String| own.strip_prefix(name).is_some_and(|side| side.is_empty() || SIDES.contains(&side));
    morphs.iter().filter(move |morph| !morph.offsets.is_empty() && spellings(&morph.name).any(is_named))
}

/// The position and offset of each vertex that some shapes move far.
fn strong<'a>(mesh: &Mesh, morphs: impl IntoIterator<Item = &'a Morph>) -> Vec<(Vec3, Vec3)> {
    further_than(STRONG, morphs).map(|(vertex, offset)| (mesh.positions[vertex as usize], offset)).collect()
}

fn further_than<'a>(share: f32, morphs: impl IntoIterator<Item = &'a Morph>) -> impl Iterator<Item = (u32, Vec3)> {
    let offsets: Vec<(u32, Vec3)> = morphs.into_iter().flat_map(|morph| morph.offsets.iter().copied()).collect();
    let most = offsets.iter().map(|at| at.1.length()).fold(0.0, f32::max);
    offsets.into_iter().filter(move |at| at.1.length() > share * most)
}

fn centre(motion: impl Iterator<Item = (Vec3, Vec3)>) -> Option<Vec3> {
    let sums: glam::Vec4 = motion.map(|(at, by)| at.extend(1.0) * by.length()).sum();
    Some(sums.truncate() / sums.w).filter(|centre| centre.is_finite())
}
