//! Generates two rows of teeth, with their gums, and a tongue, to fit a mouth.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use sinew_face::{PartKind, steps};

use super::{
    Materials,
    mouth::Cavity,
    patch::{Patch, grid},
};

/// From the middle outwards, each tooth's width and its length, and how much longer it is in a muzzle.
const TEETH: [[f32; 3]; 6] =
    [[1.1, 1.0, -0.3], [0.85, 0.92, -0.25], [0.95, 1.0, 0.7], [0.9, 0.88, 0.0], [0.9, 0.85, 0.1], [1.3, 0.8, 0.0]];
/// The columns across one tooth: its share of the way, and how far it is from the groove between two.
const ACROSS: [[f32; 2]; 4] = [[0.0, 0.0], [0.14, 0.8], [0.5, 1.0], [0.86, 0.8]];
/// A row's section, from the gum in front, over the edge and back: how far out, and how far from the bite.
const SECTION: [[f32; 2]; 7] =
    [[-0.3, 1.0], [0.15, 0.72], [0.0, 0.62], [0.15, 0.3], [0.0, 0.0], [-0.5, 0.05], [-1.0, 0.75]];
/// The section's first rows are gum.
const GUM_ROWS: usize = 3;
const TONGUE_GRID: [usize; 2] = [13, 11];

impl Cavity {
    /// Half the width and the length of the arch of teeth.
    fn arch(&self) -> (f32, f32) {
        let half = (0.88 * self.half_width).max(0.2);
        (half, (1.25 * half).max(self.sweep).min(0.75 * self.depth))
    }

    /// Adds the teeth and the tongue, and returns a point on each with what it is.
    pub fn furnish(&self, patch: &mut Patch) -> [(Vec3, PartKind); 3] {
        [
            (self.add_teeth(patch, 0), PartKind::UpperTeeth),
            (self.add_teeth(patch, 1), PartKind::LowerTeeth),
            (self.add_tongue(patch), PartKind::Tongue),
        ]
    }

    fn add_teeth(&self, patch: &mut Patch, jaw: usize) -> Vec3 {
        let total: f32 = TEETH.iter().map(|tooth| tooth[0]).sum();
        let (mut half, mut start) = (Vec::new(), 0.0);
        for [width, length, fang] in TEETH {
            let point = |[across, fullness]: [f32; 2]| {
                let tip = length + self.muzzle * (fang.min(0.0) + fang.max(0.0) * f32::from(across == 0.5));
                ((start + across * width) / total, fullness, tip - 0.12 * (1.0 - fullness))
            };
            half.extend(ACROSS.map(point));
            start += width;
        }
        half.push((1.0, 0.0, 0.5));
        let columns: Vec<_> =
            half[1..].iter().rev().map(|own| (-own.0, own.1, own.2)).chain(half.iter().copied()).collect();
        // The lower row is a little smaller, and bites behind the upper.
        let ((width, length), thickness, way) = (self.arch(), 0.22 * self.height, [1.0, -1.0][jaw]);
        let inset = self.lip + 1.1 * thickness * jaw as f32;
        let place = |&(t, fullness, tip): &(f32, f32, f32), [out, up]: [f32; 2]| {
            let (sine, cosine) = (0.5 * PI * t).sin_cos();
            let z = -self.lip - length * (1.0 - cosine);
            let base = self.inside(vec3(width * sine, -self.slope * z, z), self.lip);
            let outward = vec3(sine * length, 0.0, cosine * width).normalize();
            let is_tooth = f32::from(up < 0.7);
            let rise = if up < 0.5 { 0.62 + (up - 0.62) * tip } else { up - 0.06 * (1.0 - fullness) * is_tooth };
            let out = (out - 0.35 * (1.0 - fullness) * is_tooth) * thickness + self.lip - inset;
            let at = base + outward * out + Vec3::Y * ((way * rise - [0.32, 0.0][jaw]) * self.height + self.droop);
            self.space.world(self.inside(at, 0.6 * self.lip))
        };
        let points: Vec<Vec3> = SECTION
            .iter()
            .flat_map(|&row| columns.iter().map(move |own| (own, row)))
            .map(|(own, row)| place(own, row))
            .collect();
        let nodes: Vec<u32> = points.iter().map(|&point| patch.add_node(point)).collect();
        let width = columns.len();
        for (material, rows) in [(Materials::Tongue, 0..GUM_ROWS), (Materials::Teeth, GUM_ROWS - 1..SECTION.len())] {
            let mut triangles = grid(width, rows.len());
            triangles.iter_mut().filter(|_| jaw == 0).for_each(|triangle| triangle.swap(1, 2));
            self.add(patch, (material, jaw), &nodes[rows.start * width..rows.end * width], &triangles);
        }
        points[3 * width + width / 2 + 2]
    }

    fn add_tongue(&self, patch: &mut Patch) -> Vec3 {
        let ([around, rows], (width, length)) = (TONGUE_GRID, self.arch());
        let (tip, root) = (-self.lip - 0.65 * self.height, -(self.lip + 1.4 * length).min(0.9 * self.depth));
        let (mut nodes, mut top) = (Vec::<u32>::new(), Vec3::ZERO);
        for (row, along) in steps(0.0, PI, rows).enumerate() {
            for (column, turn) in steps(0.0, TAU, around).enumerate() {
                let (z, girth) = (root + (tip - root) * (0.5 - 0.5 * along.cos()), along.sin().max(0.0).powf(0.6));
                let (x, y) = (turn.sin() * girth, turn.cos() * girth);
                // A groove runs down its middle.
                let y = y - 0.25 * y.max(0.0) * (-25.0 * x * x).exp();
                let at = vec3(-0.62 * width * x, (0.26 * y - 0.42) * self.height - self.slope * z, z);
                let at = self.space.world(self.inside(at, self.lip));
                let is_repeat = column > 0 && (column == around - 1 || row % (rows - 1) == 0);
                nodes.push(if is_repeat { nodes[row * around] } else { patch.add_node(at) });
                top = if (row, column) == (rows / 2, 0) { at } else { top };
            }
        }
        self.add(patch, (Materials::Tongue, 1), &nodes, &grid(around, rows));
        top
    }
}
