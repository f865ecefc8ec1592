//! Recognises eyes that were opened earlier, whose sheets geometry alone would take for lashes.

use sinew_core::{Bounds, Mesh};
use sinew_face::{FaceOptions, Landmark, PartKind, Selector};

pub(crate) const EYE_MATERIAL: &str = "Sinew eyes";

/// Adds what a mesh's opened eyes say of its face. The user's own edits win.
pub fn recall(mesh: &Mesh, known: &mut FaceOptions) {
    let sheets = mesh.parts.iter().filter(|part| part.material == EYE_MATERIAL);
    let corners = sheets.flat_map(|part| mesh.triangles[part.triangles.clone()].as_flattened());
    let points = corners.map(|&vertex| mesh.positions[vertex as usize]);
    if points.clone().next().is_none() {
        return;
    }
    let (edits, middle) = (&mut known.edits, Bounds::of(points.clone()).centre());
    edits.suggest_part(Selector::Material(EYE_MATERIAL.into()), PartKind::Iris);
    let left = edits.frame.or(known.frame).unwrap_or_default().left();
    let centres =
        [left, -left].map(|way| Bounds::of(points.clone().filter(|at| (at - middle).dot(way) > 0.0)).centre());
    let names = [Landmark::LeftEye, Landmark::RightEye];
    // A head that looks another way than is known has its eyes in line with that.
    if !edits.pins_an_eye() && (centres[0] - centres[1]).normalize_or_zero().dot(left) > 0.9 {
        names.into_iter().zip(centres).for_each(|(name, at)| edits.set_pin(name, at));
    }
}
