//! What it costs a point of the surface to belong to each bone.

use glam::{Vec3, Vec4};

use crate::bones::Segment;

/// How much dearer a bone is when it lies in front of the surface rather than under it, from 0 to 1.
const FACING: f32 = 0.99;
/// The extra cost of a point straight behind a bone's head.
const BEHIND_COST: f32 = 0.005;
/// The extra cost of a point straight beyond a bone's tail.
const BEYOND_COST: f32 = 0.03;
/// No point is taken to be nearer to a bone than this share of the character's size.
pub const LEAST_DISTANCE: f32 = 1e-4;

/// Four segments, one in each SIMD lane.
#[derive(Clone, Copy, Default)]
struct Packet {
    head: [Vec4; 3],
    direction: [Vec4; 3],
    length: Vec4,
    cost: Vec4,
}

/// Segments packed to be tested against many points.
pub struct Nearest {
    packets: Vec<Packet>,
    count: usize,
}

impl Nearest {
    pub fn new(segments: &[Segment]) -> Self {
        let mut packets = vec![Packet::default(); segments.len().div_ceil(4)];
        for (index, segment) in segments.iter().enumerate() {
            let (packet, lane) = (&mut packets[index / 4], index % 4);
            let step = segment.tail - segment.head;
            for axis in 0..3 {
                packet.head[axis][lane] = segment.head[axis];
                packet.direction[axis][lane] = step.normalize_or_zero()[axis];
            }
            // A bone of no length loses every tie.
            let penalty = if step == Vec3::ZERO { 1.0 + BEHIND_COST + BEYOND_COST } else { 1.0 };
            (packet.length[lane], packet.cost[lane]) = (step.length(), segment.cost * penalty);
        }
        Self { packets, count: segments.len() }
    }

    /// Fills `costs` with one for each segment, and returns the index of the least. `normal` may be zero.
    pub fn best(&self, point: Vec3, normal: Vec3, costs: &mut Vec<f32>) -> usize {
        let dot = |a: [Vec4; 3], b: [Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let normal = normal.to_array().map(Vec4::splat);
        costs.clear();
        for packet in &self.packets {
            let offset = [0, 1, 2].map(|axis| point[axis] - packet.head[axis]);
            let along = dot(offset, packet.direction);
            let on_bone = along.clamp(Vec4::ZERO, packet.length);
            let gap = [0, 1, 2].map(|axis| offset[axis] - packet.direction[axis] * on_bone);
            let distance = Vec4::from(dot(gap, gap).to_array().map(f32::sqrt)) + LEAST_DISTANCE;
            let overshoot = ((on_bone - along) * BEHIND_COST).max((along - on_bone) * BEYOND_COST);
            let facing = (1.0 - FACING * 0.5) * distance + FACING * 0.5 * dot(gap, normal);
            costs.extend((packet.cost * (distance + overshoot) * distance / facing).to_array());
        }
        costs.truncate(self.count);
        cheapest(costs)
    }
}

/// The index of the least cost.
pub fn cheapest(costs: &[f32]) -> usize {
    let least = costs.iter().fold(f32::INFINITY, |least, &cost| if cost < least { cost } else { least });
    costs.iter().position(|&cost| cost == least).unwrap_or(0)
}
