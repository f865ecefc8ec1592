//! Where a character's lids and lips are, so that a level keeps triangles there.

use glam::Vec3;
use sinew_core::{Bounds, Mesh, Progress, Result};
use sinew_face::{Face, FaceOptions, Landmark};
use sinew_lod::Feature;
use sinew_morphs::{Morph, Shape};

const EYE_GAIN: f32 = 4.0;
const MOUTH_GAIN: f32 = 2.5;

/// From what its shapes move most, or else from its face. It may have neither.
pub(super) fn find(mesh: &Mesh, morphs: &[Morph], known: &FaceOptions, progress: &Progress) -> Result<Vec<Feature>> {
    let moved_by = |names: &[&str], gain: f32| {
        let is_named = |morph: &&Morph| Shape::spelled(&morph.name).is_some_and(|shape| names.contains(&shape.name()));
        let offsets = || morphs.iter().filter(is_named).flat_map(|morph| &morph.offsets);
        let most = offsets().map(|at| at.1.length()).reduce(f32::max)?;
        let strong = offsets().filter(|at| at.1.length() > 0.3 * most);
        around(strong.flat_map(|&(vertex, by)| [Vec3::ZERO, by].map(|by| mesh.positions[vertex as usize] + by)), gain)
    };
    let shaped = [
        moved_by(&["eyeBlinkLeft"], EYE_GAIN),
        moved_by(&["eyeBlinkRight"], EYE_GAIN),
        moved_by(&["mouthPucker", "mouthRollUpper"], MOUTH_GAIN),
    ];
    if shaped.iter().all(Option::is_some) {
        return Ok(shaped.into_iter().flatten().collect());
    }
    let face = Face::find(mesh, known, progress).ok();
    progress.check()?;
    let found = Landmark::HANDLES.into_iter().zip([EYE_GAIN, EYE_GAIN, MOUTH_GAIN]).map(|(names, gain)| {
        let landmarks = face.as_ref()?.landmarks();
        around(names.into_iter().map(|name| landmarks[name]), gain)
    });
    Ok(shaped.into_iter().zip(found).filter_map(|(shaped, found)| shaped.or(found)).collect())
}

fn around(points: impl Iterator<Item = Vec3>, gain: f32) -> Option<Feature> {
    let bounds = Bounds::of(points);
    Some(Feature { centre: bounds.centre(), radius: 0.5 * bounds.size(), gain }).filter(|own| own.radius > 1e-6)
}
