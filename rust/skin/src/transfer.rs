//! Copies weights from one mesh to another that lies on it.

use sinew_core::{Mesh, Progress, Result, Skin};
use sinew_geometry::Bvh;

use crate::{
    check_influences, check_skin,
    row::{Row, skin_of},
};

/// Weights for `to`, taken from the nearest surface of `from`.
pub fn transfer(from: &Mesh, skin: &Skin, to: &Mesh, influences: usize, progress: &Progress) -> Result<Skin> {
    check_influences(influences)?;
    from.validate()?;
    to.validate()?;
    check_skin(skin, from.positions.len(), usize::MAX, "the weights to copy")?;
    progress.check()?;
    let bvh = Bvh::new(&from.positions, &from.triangles);
    Ok(skin_of(to.positions.len(), influences, |vertex| {
        let closest = bvh.closest(to.positions[vertex], f32::INFINITY).unwrap();
        let rows = from.triangles[closest.triangle].map(|corner| skin.of(corner as usize).collect::<Row>());
        Row::blend(rows.iter().zip(closest.barycentric.to_array())).pruned(influences)
    }))
}
