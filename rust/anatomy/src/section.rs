//! Plane cuts through the solid.

use glam::{Vec2, Vec3};
use sinew_geometry::{Fill, Volume};

/// A point less than this many cells deep may be in a sheet.
const SHEET_DEPTH: f32 = 1.2;

/// The connected patch of solid around a point of a plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    pub centre: Vec3,
    pub area: f32,
    /// Half the width, the long way, of the ellipse with the same moments.
    pub major: f32,
    /// Half its thickness, taken from the area so that a curved sheet is still thin.
    pub minor: f32,
    /// The direction of the long way.
    pub across: Vec3,
}

impl Section {
    /// The radius of the circle with the same area.
    pub fn radius(&self) -> f32 {
        (self.area / std::f32::consts::PI).sqrt()
    }
}

/// Cuts the solid within `reach` of a point. Only cells that `admit` passes count, and it sees each grid cell met.
pub(crate) fn cut(
    volume: &Volume,
    point: Vec3,
    normal: Vec3,
    reach: f32,
    mut admit: impl FnMut(usize, Vec3) -> bool,
) -> Section {
    let cell = volume.grid.cell;
    let (u, v) = normal.any_orthonormal_pair();
    let half = ((reach / cell) as i32).clamp(1, 80);
    let side = 2 * half + 1;
    let mut seen = vec![false; (side * side) as usize];
    let (mut count, mut sum, mut squares) = (0.0, Vec2::ZERO, Vec3::ZERO);
    // The seed's neighbours start too, as a thin part may pass just beside it.
    let mut waiting = vec![(1, 0), (-1, 0), (0, 1), (0, -1), (0, 0)];
    // A sheet about a cell thick is a patchwork of all three fills, and hangs together only through its rind.
    let is_sheet = volume.depth_at(point) < SHEET_DEPTH * cell;
    let faintest = if is_sheet { Fill::Rind } else { Fill::Thin };
    while let Some((i, j)) = waiting.pop() {
        if i * i + j * j > half * half || std::mem::replace(&mut seen[((j + half) * side + i + half) as usize], true) {
            continue;
        }
        let offset = Vec2::new(i as f32, j as f32);
        let position = point + (u * offset.x + v * offset.y) * cell;
        let Some(index) = volume.grid.index_of(position) else { continue };
        if volume.fill[index] < faintest || !admit(index, position) {
            continue;
        }
        let weight = if volume.fill[index] == Fill::Rind { 0.2 } else { 1.0 };
        count += weight;
        sum += offset * weight;
        squares += Vec3::new(offset.x * offset.x, offset.x * offset.y, offset.y * offset.y) * weight;
        waiting.extend([(i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)]);
        if is_sheet || volume.fill[index] == Fill::Thin {
            waiting.extend([(i + 1, j + 1), (i - 1, j + 1), (i + 1, j - 1), (i - 1, j - 1)]);
        }
    }
    let count = f32::max(count, 1.0);
    let mean = sum / count;
    let [xx, xy, yy] = (squares / count - Vec3::new(mean.x * mean.x, mean.x * mean.y, mean.y * mean.y)).to_array();
    let (middle, apart) = ((xx + yy) * 0.5, ((xx - yy) * 0.5).hypot(xy));
    // A cell has a variance of its own, of 1/12.
    let half_width = |variance: f32| 2.0 * (variance.max(0.0) + 1.0 / 12.0).sqrt() * cell;
    let angle = 0.5 * (2.0 * xy).atan2(xx - yy);
    Section {
        centre: point + (u * mean.x + v * mean.y) * cell,
        area: count * cell * cell,
        major: half_width(middle + apart),
        minor: half_width(middle - apart)
            .min(1.1 * count * cell * cell / (std::f32::consts::PI * half_width(middle + apart))),
        across: u * angle.cos() + v * angle.sin(),
    }
}
