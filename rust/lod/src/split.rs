//! Parts a copy's head from its body.

use sinew_core::{Bone, Mesh, Role, Skeleton, Skin};
use sinew_derived::Derived;
use sinew_morphs::Morph;

/// The same copy with each part in two: what the head joint carries or any shape moves, and the rest.
///
/// The two share their border's positions, normals and weights, and no shape moves that, so no seam can show.
pub fn split_head(source: &Mesh, rig: Option<(&Skeleton, &Skin)>, morphs: &[Morph], copy: &Derived) -> Derived {
    let mut is_head = vec![false; source.positions.len()];
    morphs.iter().flat_map(|own| own.offsets.iter().chain(&own.normals)).for_each(|at| is_head[at.0 as usize] = true);
    if let Some((skeleton, skin)) = rig {
        let head = skeleton.find(Role::centre(Bone::Head));
        let on_head = |joint: usize| skeleton.lineage(joint).any(|own| Some(own) == head);
        let on_head: Vec<bool> = (0..skeleton.joints.len()).map(on_head).collect();
        for (vertex, is_head) in is_head.iter_mut().enumerate() {
            *is_head |= skin.of(vertex).filter(|own| on_head[own.0]).map(|own| own.1).sum::<f32>() > 0.5;
        }
    }
    let touches = |triangle: &[u32; 3]| {
        triangle.iter().flat_map(|&row| copy.vertices[row as usize].place.vertices).any(|own| is_head[own as usize])
    };
    let (mut split, mut scratch) = (Derived::default(), Vec::new());
    (split.materials, split.is_split) = (copy.materials.clone(), true);
    for (part, &(mut home)) in copy.mesh.parts.iter().zip(&copy.homes) {
        let (head, body): (Vec<_>, Vec<_>) =
            copy.mesh.triangles[part.triangles.clone()].iter().copied().partition(touches);
        for (triangles, is_head) in [(head, true), (body, false)] {
            home.is_head = is_head;
            split.add_part(source, home, &triangles, |row| copy.vertices[row as usize], &mut scratch);
        }
    }
    split
}
