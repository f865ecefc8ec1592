//! What a head has of its own, and so does not need.

use sinew_core::Mesh;
use sinew_face::{EyeKind, Face, Landmark, MouthKind, PartKind};

/// A mouth reaches at least this many of its widths behind the lips. A crease does not.
const LEAST_DEPTH: f32 = 0.45;

pub fn has_eyes(face: &Face) -> bool {
    face.eyes().iter().all(|eye| !matches!(eye.kind, EyeKind::Painted | EyeKind::Socket))
}

pub fn has_mouth(face: &Face, mesh: &Mesh) -> bool {
    let at = |landmark: Landmark| face.space().local(face.landmarks()[landmark]);
    let back = at(Landmark::UpperLip).z - LEAST_DEPTH * at(Landmark::MouthLeft).distance(at(Landmark::MouthRight));
    let kinds = [PartKind::MouthInterior, PartKind::UpperTeeth, PartKind::LowerTeeth, PartKind::Tongue];
    let mut inside = face.parts().iter().filter(|part| kinds.contains(&part.kind)).flat_map(|part| &part.vertices);
    match face.mouth().kind {
        MouthKind::Painted => false,
        MouthKind::Lips => inside.any(|&vertex| face.space().local(mesh.positions[vertex as usize]).z < back),
        _ => true,
    }
}
