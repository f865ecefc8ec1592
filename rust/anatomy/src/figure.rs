//! One whole attempt at a set of triangles: stand them up, read them, and place the joints.

use glam::{Mat3, Quat, Vec3};
use sinew_core::{Axis, Bounds, Frame, Progress, Result, Role, Skeleton};
use sinew_geometry::{Mirror, MirrorSearch, try_sample_surface};

use crate::{
    FitOptions, Interior,
    body::Body,
    build::{self, Subject},
    facing::{self, Clues},
    layout::Layout,
    measure::most,
    reading::Reading,
    space::Space,
    spine::Spine,
    view::View,
};

/// A body counts as symmetric when this share of its surface mirrors.
const SYMMETRIC_SHARE: f32 = 0.8;
const SURFACE_SAMPLES: usize = 3000;

/// Triangles in a space where any plane of symmetry lies across a coordinate axis.
pub(crate) struct Squared {
    pub space: Space,
    pub points: Vec<Vec3>,
    pub search: MirrorSearch,
    /// The best plane across each axis.
    pub mirrors: [Mirror; 3],
}

impl Squared {
    pub fn new(world: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let used = |points: &[Vec3]| Bounds::of(triangles.iter().flatten().map(|&point| points[point as usize]));
        let plain = Self::within(Space::around(used(world)), world, triangles, progress)?;
        if plain.best_mirror().share > SYMMETRIC_SHARE {
            return Ok(plain);
        }
        let turned = plain.search.try_turned(progress)?;
        // A slight turn that only most of the surface shares is that of a big head or hat.
        let is_slight = turned.normal.abs().max_element() > 0.95;
        let needed = if is_slight { facing::UNPOSED_SHARE } else { SYMMETRIC_SHARE };
        if turned.share < needed.max(plain.best_mirror().share + 0.15) {
            return Ok(plain);
        }
        let turn = Quat::from_rotation_arc(Axis::nearest(turned.normal).vector(), turned.normal);
        let space = plain.space.turned(Mat3::from_quat(turn));
        Self::within(space.fitted(used(&space.points(world))), world, triangles, progress)
    }

    fn within(space: Space, world: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let points = space.points(world);
        let search = MirrorSearch::try_new(&points, triangles, progress)?;
        let (x, (y, z)) = rayon::join(
            || search.across(Vec3::X),
            || rayon::join(|| search.across(Vec3::Y), || search.across(Vec3::Z)),
        );
        progress.check().map(|()| Self { space, mirrors: [x, y, z], points, search })
    }

    pub fn best_mirror(&self) -> Mirror {
        most(self.mirrors, |mirror| mirror.share).unwrap_or(self.mirrors[0])
    }

    /// The space of a stance, centred on its mirror plane if it has one.
    fn standing(&self, frame: Frame) -> (Space, bool) {
        let mirror = self.mirrors[frame.left().abs().max_position()];
        let mirrored = mirror.share > SYMMETRIC_SHARE;
        let centre = if mirrored { mirror.normal * mirror.offset } else { Vec3::ZERO };
        (self.space.centred(centre).turned(frame.to_world()), mirrored)
    }
}

/// A fitted skeleton in world space, with what was learnt on the way.
pub(crate) struct Figure {
    pub skeleton: Skeleton,
    pub interior: Interior,
    pub reading: Reading,
    pub frame: Frame,
    /// The log-odds by which this stance beat the next.
    pub facing_margin: f32,
    pub mirrored: bool,
}

impl Figure {
    pub fn new(
        squared: &Squared,
        world: &[Vec3],
        triangles: &[[u32; 3]],
        options: &FitOptions,
        progress: &Progress,
    ) -> Result<Self> {
        progress.report(0.0, "filling the volume")?;
        let (mut space, mut mirrored) = squared.standing(Frame::CANONICAL);
        let mut points = space.points(world);
        let mut body = Body::new(&points, triangles, mirrored, progress)?;

        progress.report(0.4, "recognising the body")?;
        let samples = try_sample_surface(&points, triangles, SURFACE_SAMPLES, progress)?;
        let symmetry = squared.mirrors.map(|mirror| mirror.share);
        let clues =
            Clues { body: &body, points: &points, samples: &samples, symmetry, origin: space.point(Vec3::ZERO) };
        let allowed = |frame: Frame| {
            let Frame { up, forward } = space.frame_to_world(frame);
            let agrees = |given: Option<Axis>, found: Vec3| given.is_none_or(|axis| axis == Axis::nearest(found));
            agrees(options.up, up) && agrees(options.forward, forward)
        };
        let (stances, mut layout) = facing::stances(&clues, options.plan, allowed);
        let stance = stances.first().map_or(Frame::CANONICAL, |stance| stance.frame);
        let facing_margin = stances.get(1).map_or(f32::INFINITY, |next| stances[0].odds - next.odds);
        let frame = space.frame_to_world(stance);

        progress.report(0.6, "placing joints")?;
        if stance != Frame::CANONICAL {
            // Filling the volume again makes the result independent of how the file was turned.
            (space, mirrored) = squared.standing(stance);
            points = space.points(world);
            (body, layout) = (Body::new(&points, triangles, mirrored, progress)?, None);
            progress.check()?;
        }
        let layout = layout.unwrap_or_else(|| {
            Layout::new(&body, Vec3::X, symmetry[stance.left().abs().max_position()] > facing::UNPOSED_SHARE)
        });
        let spine = Spine::new(&body, &layout, Vec3::Z, Vec3::X);
        let pins: Vec<(Role, Vec3)> = options.pins.iter().map(|&(role, point)| (role, space.point(point))).collect();
        let reading = Reading::new(&View::new(&body, &layout, &spine, Frame::CANONICAL, &pins), options.plan);
        let subject = Subject {
            body: &body,
            layout: &layout,
            spine: &spine,
            reading: &reading,
            points: &points,
            triangles,
            mirrored,
            progress,
        };
        progress.check()?;
        let mut skeleton = build::skeleton(&subject, &pins);
        progress.check()?;
        space.skeleton_to_world(&mut skeleton);

        Ok(Self { skeleton, interior: Interior::new(body, space), reading, frame, facing_margin, mirrored })
    }
}
