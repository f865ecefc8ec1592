//! Between the caller's axes, handedness and units, and glTF's, in which Sinew works.

use engine::{Axis, Edits, Selection};
use glam::{DMat3, Quat, Vec3};

use super::codes::{AXES, decode};
use crate::{
    context::{SinewContextOptions, SinewHandedness},
    status::{Failure, Result, SinewStatus},
};

/// A change of space. One that is made from a context's options leads from the caller's to Sinew's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Space {
    /// It only swaps and negates coordinates, so it loses nothing.
    axes: DMat3,
    scale: f64,
}

impl Space {
    pub const UNCHANGED: Self = Self { axes: DMat3::IDENTITY, scale: 1.0 };

    pub fn new(options: &SinewContextOptions) -> Result<Self> {
        let vector =
            |code, field| decode(&AXES, code, field).map(|axis| axis.map_or(Vec3::ZERO, Axis::vector).as_dvec3());
        let (up, forward) = (vector(options.up, "up")?, vector(options.forward, "forward")?);
        let left =
            if options.handedness == SinewHandedness::Left as u32 { forward.cross(up) } else { up.cross(forward) };
        Ok(Self { axes: DMat3::from_cols(left, up, forward).transpose(), scale: options.metres_per_unit })
    }

    pub fn inverse(self) -> Self {
        Self { axes: self.axes.transpose(), scale: self.scale.recip() }
    }

    pub fn mirrors(self) -> bool {
        self.axes.determinant() < 0.0
    }

    pub fn point(self, point: Vec3) -> Vec3 {
        (self.axes * point.as_dvec3() * self.scale).as_vec3()
    }

    pub fn axis(self, axis: Axis) -> Axis {
        Axis::nearest(self.axes.as_mat3() * axis.vector())
    }

    /// The same turn. In a mirror it goes the other way about the mirrored axis.
    pub fn rotation(self, rotation: Quat) -> Quat {
        let about = (self.axes * rotation.xyz().as_dvec3() * self.axes.determinant()).as_vec3();
        Quat::from_vec4(about.extend(rotation.w))
    }

    pub fn edits(self, mut edits: Edits) -> Result<Edits> {
        edits.pins.iter_mut().for_each(|pin| pin.position = self.point(pin.position));
        edits.chains.iter_mut().flat_map(|chain| &mut chain.points).for_each(|point| *point = self.point(*point));
        let of_chains = edits.chains.iter_mut().flat_map(|chain| &mut chain.select);
        for selection in of_chains.chain(edits.regions.iter_mut().flat_map(|region| &mut region.select)) {
            match selection {
                Selection::Part(_) | Selection::Material(_) => {}
                Selection::Shell(point) => *point = self.point(*point),
                Selection::Sphere { centre, radius } => {
                    (*centre, *radius) = (self.point(*centre), *radius * self.scale as f32)
                }
                Selection::Box { min, max } => {
                    let (a, b) = (self.point(*min), self.point(*max));
                    (*min, *max) = (a.min(b), a.max(b));
                }
                _ => {
                    return Err(Failure::new(
                        SinewStatus::Unsupported,
                        "the C API does not take this kind of selection",
                    ));
                }
            }
        }
        Ok(edits)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::memory::Growable;

    fn space(up: u32, forward: u32, handedness: u32) -> Option<Space> {
        let options = SinewContextOptions { up, forward, handedness, metres_per_unit: 0.01, ..Growable::defaults() };
        options.validate().and_then(|()| Space::new(&options)).ok()
    }

    #[test]
    fn turning_commutes_with_every_change_of_space() {
        let spaces: Vec<Space> = (0..8 * 8 * 3).filter_map(|code| space(code % 8, code / 8 % 8, code / 64)).collect();
        assert_eq!((spaces.len(), spaces.iter().filter(|space| space.mirrors()).count()), (48, 24));
        let (turn, point) = (Quat::from_scaled_axis(vec3(0.3, -1.1, 0.7)), vec3(10.0, 20.0, -30.0));
        for space in spaces {
            assert!(space.point(turn * point).abs_diff_eq(space.rotation(turn) * space.point(point), 1e-6));
            assert!(space.inverse().point(space.point(point)).abs_diff_eq(point, 1e-5));
        }
    }

    #[test]
    fn edits_from_unreal_arrive_in_metres_with_y_up() {
        let edits = |pin: &str, corners: &str, radius: &str| {
            let select = format!(
                r#"[{{"box": {corners}}}, {{"shell": {pin}}}, {{"sphere": {{"centre": {pin}, "radius": {radius}}}}}]"#
            );
            let lists = format!(
                r#""pins": [{{"joint": "head", "position": {pin}}}], "regions": [{{"select": {select}, "bind": "cloth"}}]"#
            );
            Edits::from_json(&format!(r#"{{"version": 1, {lists}}}"#)).unwrap()
        };
        let unreal = edits("[100, 200, 300]", r#"{"min": [0, 0, 0], "max": [100, 200, 300]}"#, "50");
        let converted = space(5, 3, 1).unwrap().edits(unreal).unwrap();
        assert_eq!(converted, edits("[1, 3, 2]", r#"{"min": [0, 0, 0], "max": [1, 3, 2]}"#, "0.5"));
    }
}
