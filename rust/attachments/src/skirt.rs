//! Skirts, dresses and coat-tails: cloth that bridges the gap between the legs and ends in a hem.

use glam::{Vec3, Vec3Swizzles};
use sinew_core::{Bone, Side};
use sinew_geometry::distance_to_segment;

use crate::{
    Attachment,
    bones::{Part, Stance},
    chains::{self, Layout},
    figure::{FAR, Figure},
    hanging,
};

/// Levels probed between the hip joints and the ankles.
const LEVELS: usize = 40;
/// A bridge dips between the legs by less than this share of their distance from the midline.
const GROOVE: f32 = 0.22;
/// The least drop of a straight skirt and of a flared one, as shares of the leg. A shirt or a crotch is shorter.
const STRAIGHT_DROP: f32 = 0.27;
const FLARED_DROP: f32 = 0.15;
/// The least length of any skirt.
const LEAST_LENGTH: f32 = 0.075;
/// A flared skirt is this much wider at the hem than at the hips.
const FLARE: f32 = 1.18;
/// A figure whose half-width at the hips is more than this share of its legs is a ball or a slab on stilts.
const WIDEST_WAIST: f32 = 0.9;
/// A belly narrows to less than this share of its depth before it ends.
const TAPER: f32 = 0.87;

/// Where a skirt leaves the body. A skirt hides the hip joints, which are then often placed too low.
fn seat(stance: &Stance) -> Vec3 {
    let (hips, ankles) = (stance.between_legs(0), stance.between_legs(2));
    let usual = ankles.y + 0.6 * (stance.neck.y - ankles.y);
    hips.with_y(usual.clamp(hips.y, hips.y + 0.3 * (hips.y - ankles.y)))
}

/// The legs at one height.
#[derive(Clone, Copy)]
struct Level {
    middle: Vec3,
    /// From the middle to the left leg's bone.
    to_leg: Vec3,
}

impl Level {
    /// `step` counts down from the hip joints, and may pass the ankles.
    fn new(stance: &Stance, step: usize) -> Self {
        let (top, bottom) = (seat(stance).y, stance.between_legs(2).y);
        let y = top + (bottom - top) * step as f32 / LEVELS as f32;
        let [left, right] = stance.legs.map(|leg| {
            let [hip, knee, ankle] = leg.map(|joint| joint.position);
            let (from, to) = if y > knee.y { (hip, knee) } else { (knee, ankle) };
            from.lerp(to, ((from.y - y) / (from.y - to.y).max(1e-6)).clamp(0.0, 1.0)).with_y(y)
        });
        Self { middle: left.midpoint(right), to_leg: Vec3::X * ((left.x - right.x) * 0.5).max(0.025) }
    }
}

/// An unbroken run of cloth down the front or the back.
#[derive(Default)]
struct Panel {
    /// How far it is from the legs' middle at each level.
    depths: Vec<f32>,
    /// The triangles that were met at each level, on every layer.
    triangles: Vec<Vec<usize>>,
}

struct Probe<'a> {
    figure: &'a Figure,
    stance: Stance,
}

pub fn find(figure: &Figure) -> Option<Attachment> {
    let probe = Probe { figure, stance: figure.bones.stance? };
    let (stance, net) = (probe.stance, &figure.net);
    let [front, back] = [Vec3::Z, Vec3::NEG_Z].map(|outward| probe.panel(outward));
    let hangs = [(&front, Vec3::Z), (&back, Vec3::NEG_Z)].map(|(panel, outward)| probe.hangs(panel, outward));
    // Cloth in front alone is an apron or a loincloth, which swings too.
    let panels: Vec<&Panel> = [&front, &back].into_iter().zip(hangs).filter(|pair| pair.1).map(|pair| pair.0).collect();
    let met = panels.iter().flat_map(|panel| panel.triangles[panel.triangles.len() / 2..].iter().flatten());
    let seeds: Vec<u32> = met.flat_map(|&triangle| net.triangles[triangle]).collect();
    if seeds.is_empty() {
        return None;
    }
    let mut nodes = probe.cloth(&seeds, [&front, &back].map(|panel| Level::new(&stance, panel.depths.len()).middle.y));
    let hips = seat(&stance);
    let mut samples = net.samples(&net.triangles_on(&nodes, 2), chains::SAMPLES);
    let top = samples.iter().map(|point| point.y).fold(f32::MIN, f32::max).min(hips.y);
    samples.retain(|point| point.y <= top && !probe.is_covered(*point));
    let layout = Layout { axis: hips, spacing: 0.1, least_length: 0.5 * FLARED_DROP * probe.leg_length() };
    // Hung from the thighs, a skirt keeps clear of the legs even where nothing simulates it.
    let parent = |side: Side, _| match side {
        Side::Left => stance.legs[0][0].joint,
        Side::Right => stance.legs[1][0].joint,
        Side::Centre => stance.hips.joint,
    };
    let chains = chains::hang(figure, &samples, &layout, parent);
    hanging::add_riders(figure, &mut nodes);
    Some(Attachment { bone: Bone::Skirt, chains, nodes })
}

impl Probe<'_> {
    fn leg_length(&self) -> f32 {
        seat(&self.stance).y - self.stance.between_legs(2).y
    }

    /// Hands and tails lie against skirts, and are no part of them.
    fn is_on_limb(&self, point: Vec3) -> bool {
        let bones = &self.figure.bones;
        let is_tail = |bone: &crate::bones::Segment| bone.role.is_some_and(|role| role.bone == Bone::Tail);
        bones.distance(point, |bone| bone.part == Part::Arm || is_tail(bone))
            < 0.4 * bones.distance(point, |bone| bone.part == Part::Leg)
    }

    /// The distances and triangles of what a ray meets that could be a skirt, nearest first.
    fn layers(&self, from: Vec3, direction: Vec3) -> Vec<(f32, usize)> {
        let hits = self.figure.hits(from, direction, FAR).into_iter().map(|hit| (hit.distance, hit.triangle));
        let is_free = |&(distance, triangle): &(f32, usize)| {
            !self.figure.is_mostly_taken(&self.figure.net.triangles[triangle])
                && !self.is_on_limb(from + direction * distance)
        };
        hits.filter(is_free).collect()
    }

    fn reach(&self, from: Vec3, direction: Vec3) -> Option<f32> {
        self.layers(from, direction).last().map(|layer| layer.0)
    }

    fn half_width(&self, step: usize) -> f32 {
        let middle = Level::new(&self.stance, step).middle;
        [Vec3::X, Vec3::NEG_X].map(|side| self.reach(middle, side).unwrap_or(0.0)).iter().sum::<f32>() * 0.5
    }

    /// Follows the cloth down from the hips for as long as it bridges the legs.
    fn panel(&self, outward: Vec3) -> Panel {
        let mut panel = Panel::default();
        for level in (0..LEVELS + LEVELS / 8).map(|step| Level::new(&self.stance, step)) {
            // Just off the midline, where seams and slits are.
            let [left, right] = [0.08, -0.08].map(|across| self.layers(level.middle + level.to_leg * across, outward));
            let (Some(&(near, a)), Some(&(far, b))) = (left.last(), right.last()) else { break };
            let depth = near.min(far);
            let over_legs =
                [0.8, -0.8].map(|across| self.reach(level.middle + level.to_leg * across, outward).unwrap_or(0.0));
            let is_grooved = over_legs[0].min(over_legs[1]) - depth > GROOVE * level.to_leg.length();
            let is_split = self.figure.net.shell_of_triangle(a) != self.figure.net.shell_of_triangle(b);
            let is_past_seat = panel.depths.len() as f32 > FLARED_DROP * LEVELS as f32;
            let steps_in = panel.depths.last().is_some_and(|&above| depth < 0.6 * above);
            if is_past_seat && (is_grooved || is_split || steps_in) {
                break;
            }
            panel.depths.push(if is_grooved { 0.0 } else { depth });
            panel.triangles.push(left.iter().filter(|layer| layer.0 > 0.7 * depth).map(|layer| layer.1).collect());
        }
        panel
    }

    /// Whether a panel is long enough, and ends in a hem instead of curving away like a belly.
    fn hangs(&self, panel: &Panel, outward: Vec3) -> bool {
        let count = panel.depths.len();
        let drop = count as f32 / LEVELS as f32;
        let length = drop * self.leg_length();
        let has_waist = self.half_width(0) < WIDEST_WAIST * self.leg_length();
        if drop < FLARED_DROP || length < LEAST_LENGTH || !has_waist {
            return false;
        }
        let last = count - 2;
        // Depths are measured from the legs, which lean, so the outline is judged from the seat.
        let lean = |step: usize| (Level::new(&self.stance, step).middle - seat(&self.stance)).dot(outward);
        let outline = |step: usize| panel.depths[step] + lean(step);
        if panel.depths[last] == 0.0 || outline(last) < TAPER * (0..count).map(outline).fold(0.0, f32::max) {
            return false;
        }
        let is_flared = self.half_width(last) > FLARE * self.half_width(0)
            || panel.depths[0] > 0.0 && outline(last) > (2.0 * FLARE - 1.0) * outline(0);
        if count >= LEVELS - 2 {
            return is_flared || self.is_loose(count / 2, outward);
        }
        let below = Level::new(&self.stance, count + 1);
        let over_legs = [1.0, -1.0].map(|side| self.reach(below.middle + below.to_leg * side, outward).unwrap_or(0.0));
        let overhang = 1.0 - over_legs[0].max(over_legs[1]) / panel.depths[last];
        let (hips, ankles) = (self.stance.between_legs(0).y, self.stance.between_legs(2).y);
        let past_hips = (hips - Level::new(&self.stance, count).middle.y) / (hips - ankles);
        let is_long = drop > STRAIGHT_DROP && past_hips > 0.8 * STRAIGHT_DROP && length > 1.5 * LEAST_LENGTH;
        let is_straight_skirt = is_long && (overhang > 0.15 || self.is_loose(last, outward));
        let is_flared_skirt = is_flared && overhang > 0.35 && past_hips > 0.5 * FLARED_DROP;
        (is_straight_skirt || is_flared_skirt) && self.has_hem(panel, outward)
    }

    /// A hem is the lowest part of its surface and passes outside the legs. A belly or a pelvis is neither.
    fn has_hem(&self, panel: &Panel, outward: Vec3) -> bool {
        let count = panel.depths.len();
        let (hem, depth) = (Level::new(&self.stance, count - 2), panel.depths[count - 2]);
        let under = Level::new(&self.stance, count).middle.y;
        let is_clear_under = [0.55, 0.8].iter().all(|share| {
            let from = (hem.middle + outward * depth * share).with_y(under);
            self.reach_down(from).is_none_or(|drop| drop > 0.15 * self.leg_length())
        });
        let covers =
            |side: f32| self.reach(hem.middle + hem.to_leg * side, outward).is_some_and(|over| over > 0.7 * depth);
        let widest = (count / 2..count).map(|step| self.half_width(step)).fold(0.0, f32::max);
        let is_round = depth > 0.4 * widest && self.half_width(0) > hem.to_leg.x;
        is_round && is_clear_under && covers(1.0) && covers(-1.0) && widest > 1.04 * self.half_width(count + 2)
    }

    fn reach_down(&self, from: Vec3) -> Option<f32> {
        self.layers(from, Vec3::NEG_Y).first().map(|layer| layer.0)
    }

    /// Whether there is a leg inside the cloth, well clear of it.
    fn is_loose(&self, step: usize, outward: Vec3) -> bool {
        let level = Level::new(&self.stance, step);
        let layers = self.layers(level.middle + level.to_leg * 0.9, outward);
        layers.first().zip(layers.last()).is_some_and(|(leg, cloth)| cloth.0 > 1.5 * leg.0)
    }

    /// Whether more of the skirt lies well outside a point.
    fn is_covered(&self, point: Vec3) -> bool {
        /// More than the thickness of cloth.
        const CLEARANCE: f32 = 0.02;
        let across = (point - seat(&self.stance)).xz().normalize_or_zero();
        let outward = Vec3::new(across.x, 0.0, across.y);
        self.layers(point + outward * CLEARANCE, outward).first().is_some_and(|layer| layer.0 < 0.25)
    }

    /// The cloth that is connected to the seeds below the waist. `hems` are the heights of its front and back.
    fn cloth(&self, seeds: &[u32], hems: [f32; 2]) -> Vec<u32> {
        let (net, hips, length) = (&self.figure.net, seat(&self.stance), self.leg_length());
        let is_below_waist = |node: u32| net.at(node).y < hips.y + 0.04 * length && !self.figure.is_taken(node);
        let whole = net.flood(seeds.iter().copied(), is_below_waist);
        let lowest = hems[0].min(hems[1]);
        let spread = Level::new(&self.stance, LEVELS / 4).to_leg.length();
        let leg_distance = |point: Vec3| {
            let bones = self.stance.legs.iter().flat_map(|leg| leg.windows(2));
            bones.map(|ends| distance_to_segment([ends[0].position, ends[1].position], point)).fold(FAR, f32::min)
        };
        let is_shin = |node: &u32| net.at(*node).y < lowest - 0.03 * length && leg_distance(net.at(*node)) < spread;
        let is_fused =
            whole.iter().any(is_shin) || whole.iter().any(|&node| net.at(node).y < self.stance.between_legs(2).y);
        if !is_fused {
            return whole;
        }
        let is_cloth = |point: Vec3| {
            let frontness = (point - hips).xz().normalize_or_zero().y * 0.5 + 0.5;
            let hem = hems[1] + (hems[0] - hems[1]) * frontness;
            match leg_distance(point) / spread {
                ..1.15 => point.y > hem && !self.is_covered(point),
                ..2.0 => point.y > lowest && !self.is_covered(point) && !self.is_on_limb(point),
                _ => point.y > lowest - 0.1 * length && !self.is_on_limb(point),
            }
        };
        net.flood(seeds.iter().copied(), |node| is_below_waist(node) && is_cloth(net.at(node)))
    }
}
