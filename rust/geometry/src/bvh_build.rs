//! The layout of a [`crate::Bvh`], and its construction by splitting boxes at their middles.

use glam::{Vec3, Vec3A, Vec4};
use sinew_core::{Progress, Result};

/// Marks a child as an index into the packets.
pub(crate) const LEAF: u32 = 1 << 31;
/// An empty lane of a packet.
pub(crate) const NONE: u32 = u32::MAX;
/// Below this depth splits are by count, which bounds the depth whatever the triangles' spread.
const MIDDLE_SPLIT_DEPTH: usize = 20;
/// Sets up to this size are split by count too, so that packets come out full.
const SMALL_SET: usize = 16;
/// A set of fewer triangles is built without a look at whether the job is cancelled.
const QUICK_SET: usize = 2048;
/// Boxes grow by this share of their coordinates, to cover rounding in the slab test.
const BOX_SLACK: f32 = 2e-7;

/// Four vectors, one in each SIMD lane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lanes {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

impl Lanes {
    #[inline]
    pub fn splat(v: Vec3) -> Self {
        Self { x: Vec4::splat(v.x), y: Vec4::splat(v.y), z: Vec4::splat(v.z) }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    fn set(&mut self, lane: usize, v: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = (v.x, v.y, v.z);
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        Self { x: join(self.x, other.x), y: join(self.y, other.y), z: join(self.z, other.z) }
    }

    #[inline]
    pub fn minus(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, Vec4::min)
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, Vec4::max)
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, o: Self) -> Self {
        Self { x: self.y * o.z - self.z * o.y, y: self.z * o.x - self.x * o.z, z: self.x * o.y - self.y * o.x }
    }
}

/// Up to four children and their boxes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub min: Lanes,
    pub max: Lanes,
    pub children: [u32; 4],
    /// A bit for each lane that holds a child.
    pub used: u32,
}

/// Up to four triangles, each as a corner and two edges.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packet {
    pub corner: Lanes,
    pub ab: Lanes,
    pub ac: Lanes,
    pub triangles: [u32; 4],
}

#[derive(Clone, Copy)]
struct Item {
    centre: Vec3,
    triangle: u32,
}

type Span = (Vec3A, Vec3A);
const EMPTY: Span = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);

struct Builder<'a> {
    points: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    nodes: Vec<Node>,
    packets: Vec<Packet>,
    progress: &'a Progress,
}

/// The nodes, root first, and the packets that they point to.
pub(crate) fn build(points: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<(Vec<Node>, Vec<Packet>)> {
    let item = |(row, triangle): (usize, &[u32; 3])| {
        let [a, b, c] = triangle.map(|point| points[point as usize]);
        Item { centre: (a.min(b).min(c) + a.max(b).max(c)) * 0.5, triangle: row as u32 }
    };
    let mut items = progress.map(triangles.iter().enumerate(), item)?;
    let mut builder =
        Builder { points, triangles, nodes: Vec::new(), packets: Vec::with_capacity(items.len() / 3), progress };
    builder.node(&mut items, 0)?;
    Ok((builder.nodes, builder.packets))
}

impl Builder<'_> {
    fn node(&mut self, items: &mut [Item], depth: usize) -> Result<(u32, Span)> {
        if items.len() >= QUICK_SET {
            self.progress.check()?;
        }
        let index = self.nodes.len();
        let (mut node, mut span) = (Node::default(), EMPTY);
        self.nodes.push(node);
        let quarters = split(items, depth).into_iter().flat_map(|half| split(half, depth));
        for (lane, quarter) in quarters.filter(|quarter| !quarter.is_empty()).enumerate() {
            let (child, (min, max)) =
                if quarter.len() <= 4 { self.packet(quarter) } else { self.node(quarter, depth + 1)? };
            let slack = Vec3A::splat(min.abs().max(max.abs()).max_element() * BOX_SLACK);
            node.min.set(lane, (min - slack).into());
            node.max.set(lane, (max + slack).into());
            node.children[lane] = child;
            node.used |= 1 << lane;
            span = (span.0.min(min), span.1.max(max));
        }
        self.nodes[index] = node;
        Ok((index as u32, span))
    }

    fn packet(&mut self, items: &[Item]) -> (u32, Span) {
        let (mut packet, mut span) = (Packet { triangles: [NONE; 4], ..Packet::default() }, EMPTY);
        for (lane, item) in items.iter().enumerate() {
            let [a, b, c] = self.triangles[item.triangle as usize].map(|point| self.points[point as usize]);
            packet.corner.set(lane, a);
            packet.ab.set(lane, b - a);
            packet.ac.set(lane, c - a);
            packet.triangles[lane] = item.triangle;
            span = (span.0.min(a.min(b).min(c).into()), span.1.max(a.max(b).max(c).into()));
        }
        self.packets.push(packet);
        ((self.packets.len() - 1) as u32 | LEAF, span)
    }
}

/// Cuts a set in two across its longest side. A set that fits one packet stays whole.
fn split(items: &mut [Item], depth: usize) -> [&mut [Item]; 2] {
    if items.len() <= 4 {
        return [items, &mut []];
    }
    let (min, max) =
        items.iter().fold(EMPTY, |(min, max), item| (min.min(item.centre.into()), max.max(item.centre.into())));
    let axis = (max - min).max_position();
    let mut low = 0;
    if depth < MIDDLE_SPLIT_DEPTH && items.len() > SMALL_SET {
        let middle = (min[axis] + max[axis]) * 0.5;
        for index in 0..items.len() {
            let below = items[index].centre[axis] < middle;
            items.swap(low, index);
            low += usize::from(below);
        }
    }
    if low == 0 || low == items.len() {
        low = (items.len() / 2).next_multiple_of(4);
        items.select_nth_unstable_by(low, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    }
    items.split_at_mut(low).into()
}
