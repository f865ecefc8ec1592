//! From a fitted skeleton to one that an engine takes.

use glam::Vec3;
use sinew_core::{Bone, Joint, Result, Role, Skeleton};

use crate::{Convention, Draft, Edits, budget::keep_budget, convention::make_unique, twist::add_twists};

/// The origin counts as under the character when it is within this share of its size from the floor below the hips.
const NEAR_ORIGIN: f32 = 0.1;

/// How to finish a skeleton.
#[derive(Clone, Copy, Debug)]
pub struct Finish<'a> {
    /// Its names, hierarchy and axes.
    pub convention: Convention,
    /// Whether arms and legs get twist bones.
    pub twist: bool,
    /// The most joints, counting the root.
    pub max_bones: Option<usize>,
    /// Names that joints must not take.
    pub reserved_names: &'a [String],
    /// Pins on joints that finishing adds are applied here, and a budget spares the joints that edits name.
    pub edits: &'a Edits,
    /// Where the user's origin is, in the draft's space.
    pub origin: Vec3,
}

impl Draft {
    /// Keeps the budget, adds the root and the convention's other joints, then names and orients them all.
    pub fn finish(&mut self, finish: &Finish) -> Result<()> {
        let Finish { convention, .. } = *finish;
        let most = finish.max_bones.unwrap_or(usize::MAX).min(Skeleton::MAX_JOINTS);
        keep_budget(self, most, &finish.edits.roles(&self.skeleton))?;
        self.add_root(convention, finish.origin);
        if self.humanoid {
            convention.complete(self, most);
        }
        if finish.twist {
            add_twists(self, convention, most);
            self.sort();
        }
        convention.rename(&mut self.skeleton);
        make_unique(&mut self.skeleton, 0, finish.reserved_names);
        self.pin_by_name(finish.edits);
        convention.orient(&mut self.skeleton, self.frame, self.humanoid);
        Ok(())
    }

    /// The origin if the character stands on it, and otherwise the point on the floor below the hips.
    pub(crate) fn floor_point(&self, origin: Vec3) -> Vec3 {
        let (up, bounds) = (self.frame.up, self.bounds);
        let floor = (bounds.min * up).min(bounds.max * up).element_sum();
        let hips = self.skeleton.find(Role::centre(Bone::Hips)).unwrap_or(0);
        let onto_floor = |point: Vec3| point + up * (floor - point.dot(up));
        let inside = origin.clamp(bounds.min, bounds.max);
        let stands_on_origin = origin.distance(onto_floor(inside)) <= NEAR_ORIGIN * bounds.size();
        if stands_on_origin { origin } else { onto_floor(self.skeleton.joints[hips].position) }
    }

    fn add_root(&mut self, convention: Convention, origin: Vec3) {
        let mut position = self.floor_point(origin);
        if convention == Convention::Unreal && position != origin {
            position = origin;
            let warning = "the character does not stand on the origin, where Unreal's root is: move the mesh there";
            self.warnings.push(warning.into());
        }
        let tops: Vec<usize> =
            (0..self.skeleton.joints.len()).filter(|&j| self.skeleton.joints[j].parent.is_none()).collect();
        let role = Role::centre(Bone::Root);
        self.adopt(Joint { role: Some(role), deforms: false, ..Joint::new(role.to_string(), None, position) }, &tops);
        self.sort();
    }
}
