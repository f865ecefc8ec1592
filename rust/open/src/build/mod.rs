//! Opens what a survey found.

mod blink;
mod cut;
mod eye;
mod mouth;
mod patch;
mod teeth;

use glam::{Vec3, vec3};
use rustc_hash::FxHashMap;
use sinew_core::{Bounds, Frame, Progress, Result};
use sinew_derived::{Derived, Material};
use sinew_face::{Displacement, FaceEdits, Landmark, PartKind, Selector, Shape, ramp};
use sinew_geometry::segment_share;

use self::{eye::Socket, mouth::Cavity, patch::Patch};
use crate::Survey;

/// The longest edge at a lid or a lip, and on the rest of the face.
const EDGES: [f32; 2] = [0.035, 0.16];
/// The face is refined this far from its features.
const REFINED: f32 = 0.9;
/// The sides of a cut are at least this far apart, and this share of the whole mesh's size, past any welding.
const GAP: [f32; 2] = [0.0015, 3e-5];

/// The mouth's materials. The eyes' comes after any of these.
#[derive(Clone, Copy)]
enum Materials {
    Mouth,
    Teeth,
    Tongue,
}

/// A mesh whose face can move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The mesh. It is a plain copy if the face lacked nothing.
    pub copy: Derived,
    /// The shapes of eyes that were opened.
    pub shapes: Vec<(Shape, Displacement)>,
    /// What is now known of the face, for finding it in the copy.
    pub edits: FaceEdits,
}

impl Survey<'_> {
    /// Cuts the face open.
    pub fn open(&self, progress: &Progress) -> Result<Opened> {
        progress.report(0.0, "opening the face")?;
        let (unit, contours, mut edits) = (self.space.unit, self.contours(), FaceEdits::default());
        let lines = contours.lids.as_flattened().iter().chain([&contours.lips]);
        let marks: Vec<Vec3> = lines.flat_map(|line| line.iter().step_by(2)).copied().collect();
        let around = Bounds::of(marks.iter().copied().chain(self.centres));
        let mut patch = Patch::new(
            &self.scene,
            self.shell,
            around.centre(),
            0.5 * around.extent().length() + 1.01 * REFINED * unit,
        );
        let longest = |[a, b]: [Vec3; 2]| {
            let to_edge = |&mark: &Vec3| mark.distance(a.lerp(b, segment_share(a, b, mark))) / unit;
            match a.distance(b) > EDGES[0] * unit {
                true => Some(marks.iter().map(to_edge).fold(f32::MAX, f32::min)).filter(|&away| away < REFINED),
                false => None,
            }
            .map_or(f32::MAX, |away| unit * (EDGES[0] + (EDGES[1] - EDGES[0]) * ramp(away, 0.07, 0.5)))
        };
        patch.refine(longest, progress)?;
        let gap = GAP[0].max(GAP[1] * self.scene.surface.bounds.size() / unit);

        progress.report(0.3, "opening the face")?;
        let mut materials = Vec::new();
        let cavity = self.lips.as_ref().map(|lips| Cavity::open(&mut patch, lips, gap)).transpose()?.flatten();
        if let Some(cavity) = &cavity {
            cavity.furnish(&mut patch).into_iter().for_each(|(at, kind)| edits.set_part(Selector::Piece(at), kind));
            edits.cut.clone_from(&cavity.line);
            materials.extend([
                // It is dark, since engines do not shade the inside of a mouth.
                Material::plain("Sinew mouth", vec3(0.07, 0.008, 0.01), 0.9),
                Material::plain("Sinew teeth", vec3(0.78, 0.74, 0.64), 0.4),
                Material::plain("Sinew tongue and gums", vec3(0.42, 0.09, 0.1), 0.5),
            ]);
        }
        progress.report(0.6, "opening the face")?;
        let mut moves = Vec::new();
        if let Some(eyes) = &self.eyes {
            let [left, right] = [0, 1].map(|side| Socket::open(&mut patch, &eyes[side], (side, materials.len()), gap));
            let sockets = [left?, right?];
            for (socket, (side, sign)) in sockets.iter().zip([("Left", 1.0), ("Right", -1.0)]) {
                let named = |(name, offsets)| Some((Shape::named(&format!("{name}{side}"))?, offsets));
                moves.extend(socket.shapes(&patch, sign).into_iter().filter_map(named));
            }
            materials.push(eye::texture(&sockets));
            edits.set_part(Selector::Material(materials[materials.len() - 1].name.clone()), PartKind::Iris);
        }
        progress.report(0.8, "opening the face")?;
        let (copy, nodes) = patch.finish(materials);
        let on_vertices = |(shape, offsets): (Shape, Vec<(u32, Vec3)>)| {
            let offsets: FxHashMap<u32, Vec3> = offsets.into_iter().collect();
            let moved = (0..).zip(&nodes).filter_map(|(vertex, node)| Some((vertex, *offsets.get(node)?)));
            (shape, Displacement { offsets: moved.collect() })
        };
        let axes = self.lips.as_ref().map_or(self.space.axes, |lips| lips.shot.lens.space.axes);
        edits.frame = Some(Frame { up: axes.y_axis, forward: axes.z_axis });
        let centres = [Landmark::LeftEye, Landmark::RightEye].into_iter().zip(self.centres);
        let handles = contours.handles.into_iter().filter(|own| !Landmark::HANDLES[2].contains(&own.0));
        centres.chain(handles).for_each(|(name, at)| edits.set_pin(name, at));
        Ok(Opened { shapes: moves.into_iter().map(on_vertices).collect(), copy, edits })
    }
}
