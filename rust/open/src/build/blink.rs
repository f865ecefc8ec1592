//! The seven shapes of an opened eye. They are made here, where it is known which node is lid, fold or eye.

use glam::{Vec2, Vec3, vec2};
use sinew_face::{ease, steps};

use super::{eye::Socket, patch::Patch};

/// The upper lid goes this share of the opening past the lower.
const OVERLAP: f32 = 0.09;
/// Lids stay this share of the eye's width ahead of it.
const CLEARANCE: f32 = 0.02;
/// A lid ends at most this share of its travel further ahead than it has to.
const MOST_OVERSHOOT: f32 = 0.3;
/// An opening of this height is a tall one.
const TALL: f32 = 0.25;

/// How far the upper lid falls and the lower rises, in heights of the opening, and how far the eye turns towards the
/// temple and up, in its widths and heights. `None` shuts the lids.
const MOTIONS: [(&str, Option<[f32; 2]>, Vec2); 7] = [
    ("eyeBlink", None, Vec2::ZERO),
    ("eyeSquint", Some([0.12, 0.28]), Vec2::ZERO),
    ("eyeWide", Some([-0.2, -0.06]), Vec2::ZERO),
    ("eyeLookUp", Some([-0.12, 0.08]), vec2(0.0, 0.24)),
    ("eyeLookDown", Some([0.25, -0.08]), vec2(0.0, -0.28)),
    ("eyeLookIn", Some([0.0, 0.0]), vec2(-0.19, 0.0)),
    ("eyeLookOut", Some([0.0, 0.0]), vec2(0.19, 0.0)),
];

impl Socket<'_> {
    /// Each shape's name without its side, and the world offsets of its nodes. `side` is the sign of the eye's x.
    pub fn shapes(&self, patch: &Patch, side: f32) -> Vec<(&'static str, Vec<(u32, Vec3)>)> {
        let (lens, lids) = (self.eye.shot.lens, &self.eye.lids);
        let size = lids.width().max(lids.height());
        let mut near: Vec<u32> =
            patch.facets.iter().flat_map(|facet| facet.nodes).chain(self.fold.keys().copied()).collect();
        near.sort_unstable();
        near.dedup();
        let is_near = |(_, at): &(u32, Vec3)| {
            lids.across(at.x).abs() < 1.0
                && (at.y - lids.middle(at.x)).abs() < 2.0 * size
                && at.z > self.floor.at(at.truncate()) - 0.5 * size
        };
        let placed = |node: u32| (node, lens.local(patch.at(node)));
        let near: Vec<(u32, Vec3)> = near.into_iter().map(placed).filter(is_near).collect();
        let shape = |&(name, lids_by, gaze): &(&'static str, Option<[f32; 2]>, Vec2)| {
            let skin = near.iter().map(|&(node, at)| (node, self.over_eye(at, self.rise(node, at, lids_by))));
            let shift = gaze * vec2(side * lids.width(), lids.height().max(0.5 * lids.width()));
            let eye = self.nodes.clone().map(placed).map(|(node, at)| (node, self.turned(at, shift)));
            let moved = skin.chain(eye).filter(|own| own.1 != Vec3::ZERO);
            (name, moved.map(|(node, offset)| (node, lens.space.world_offset(offset))).collect())
        };
        MOTIONS.iter().map(shape).collect()
    }

    /// How far a node of the skin goes up.
    fn rise(&self, node: u32, at: Vec3, lids_by: Option<[f32; 2]>) -> f32 {
        let ([upper, lower], lids) = (self.eye.lids.column(at.x), &self.eye.lids);
        let (gap, meeting) = (upper - lower, self.meeting(at.x));
        let [fall, lift] = lids_by.map_or([upper - meeting + OVERLAP * gap, meeting - lower], |by| {
            // A tall eye is wide open already.
            by.map(|by| by * gap * if by < 0.0 { (TALL / lids.height()).min(1.0) } else { 1.0 })
        });
        let reach = 0.6 * lids.height().max(0.5 * lids.width()).min(TALL);
        match self.fold.get(&node) {
            // A lid that rises takes the skin above it along. One that falls leaves it, and draws out the fold.
            _ if at.y > lids.middle(at.x) && fall < 0.0 => -fall * ease(at.y - self.crease(at.x), reach, 0.0),
            Some(share) => -fall * share,
            None if at.y > lids.middle(at.x) => -fall * f32::from(at.y < self.crease(at.x)),
            None => lift * ease(lower - at.y, 1.5 * reach, 0.1 * reach),
        }
    }

    /// The offset that keeps a point at its height over the skin, and ahead of the eye all the way there.
    fn over_eye(&self, at: Vec3, rise: f32) -> Vec3 {
        let (from, lids) = (at.truncate(), &self.eye.lids);
        let along = |weight: f32| from + Vec2::Y * rise * weight;
        let clearance = (CLEARANCE * lids.width()).min(at.z - self.floor.at(from));
        let needed = |weight: f32| (self.floor.at(along(weight)) + clearance - at.z) / weight;
        let shut = needed(1.0).max(self.skin.at(along(1.0)) - self.skin.at(from));
        // A straight move that cleared a bulging eye all the way would end far ahead of it.
        let forward = steps(0.25, 1.0, 7).map(needed).fold(shut, f32::max).min(shut + MOST_OVERSHOOT * rise.abs());
        // The upper lid closes over the lower.
        let forward = forward + 0.06 * (-rise).max(0.0);
        if rise == 0.0 { Vec3::ZERO } else { Vec3::new(0.0, rise, forward) }
    }

    /// The offset that slides a point of the eye under the lids. Its rim stays where it is.
    fn turned(&self, at: Vec3, shift: Vec2) -> Vec3 {
        let [min, max] = self.window;
        let inside =
            ((at.truncate() - min).min(max - at.truncate()) / (max - min)).to_array().map(|own| ease(own, 0.0, 0.16));
        let shift = shift * inside[0] * inside[1];
        if shift.length() < 1e-6 {
            return Vec3::ZERO;
        }
        // A straight move across a hollow would come out through the lid halfway.
        let allowed = steps(0.5, 1.0, 3).map(|weight| (self.floor.at(at.truncate() + shift * weight) - at.z) / weight);
        shift.extend(allowed.fold(f32::MAX, f32::min))
    }
}
