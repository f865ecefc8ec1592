//! Named points of a face.

use glam::{Vec3, vec2, vec3};
use serde::{Deserialize, Serialize};

use crate::{
    Contour, Eye, FaceEdits, Space, mouth,
    net::Sight,
    search::Finding,
    skull::Skull,
    space::{best, ease, ramp, steps},
};

macro_rules! landmarks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A named point of a face. Left is the character's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Landmark { $($(#[$doc])* $name,)* }

        impl Landmark {
            /// All of them, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

landmarks! {
    /// The middle of the left eye's opening.
    LeftEye,
    /// Its corner by the nose.
    LeftEyeInner,
    /// Its corner by the temple.
    LeftEyeOuter,
    /// The middle of its upper lid's edge.
    LeftUpperLid,
    /// The middle of its lower lid's edge.
    LeftLowerLid,
    /// The middle of the right eye's opening.
    RightEye,
    /// Its corner by the nose.
    RightEyeInner,
    /// Its corner by the temple.
    RightEyeOuter,
    /// The middle of its upper lid's edge.
    RightUpperLid,
    /// The middle of its lower lid's edge.
    RightLowerLid,
    /// The middle of the left brow.
    LeftBrow,
    /// The middle of the right brow.
    RightBrow,
    /// The tip of the nose.
    Nose,
    /// The left corner of the mouth.
    MouthLeft,
    /// The right corner of the mouth.
    MouthRight,
    /// The middle of the upper lip's inner edge.
    UpperLip,
    /// The middle of the lower lip's inner edge.
    LowerLip,
    /// The bottom of the chin.
    Chin,
    /// The point on the midline that the jaw turns about.
    JawHinge,
    /// The top of the head.
    Crown,
}

impl Landmark {
    /// The handles of the left lids, the right lids and the lips, each as its right corner, its left corner, and the
    /// middles of its upper and its lower edge.
    pub const HANDLES: [[Self; 4]; 3] = [
        [Self::LeftEyeInner, Self::LeftEyeOuter, Self::LeftUpperLid, Self::LeftLowerLid],
        [Self::RightEyeOuter, Self::RightEyeInner, Self::RightUpperLid, Self::RightLowerLid],
        [Self::MouthRight, Self::MouthLeft, Self::UpperLip, Self::LowerLip],
    ];
}

/// The world position of every landmark.
#[derive(Clone, Debug, PartialEq)]
pub struct Landmarks([Vec3; Landmark::ALL.len()]);

impl std::ops::Index<Landmark> for Landmarks {
    type Output = Vec3;

    fn index(&self, landmark: Landmark) -> &Vec3 {
        &self.0[landmark as usize]
    }
}

impl Landmarks {
    pub(crate) fn find(sight: &Sight, finding: &Finding, eyes: &[Eye; 2], lips: &Contour, edits: &FaceEdits) -> Self {
        let (space, skull) = (sight.space, finding.skull);
        let on_skin = |x: f32, y: f32| sight.front(x + 1e-3, y, |piece| finding.skin.contains(&piece)).map(|at| at.at);
        let mut all = Self([Vec3::ZERO; Landmark::ALL.len()]);
        for (names, contour) in Landmark::HANDLES.into_iter().zip([&eyes[0].lids, &eyes[1].lids, lips]) {
            names.into_iter().zip(contour.handles()).for_each(|(name, at)| all.0[name as usize] = at);
        }
        let names = [[Landmark::LeftEye, Landmark::LeftBrow], [Landmark::RightEye, Landmark::RightBrow]];
        for (Eye { lids, .. }, [eye, brow]) in eyes.iter().zip(names) {
            all.0[eye as usize] = lids.space.world(lids.centre());
            let above = space.local(lids.handles()[2]) + 0.25 * Vec3::Y;
            all.0[brow as usize] = space.world(on_skin(above.x, above.y).filter(|at| at.z > -0.5).unwrap_or(above));
        }
        let [_, _, upper, lower] = lips.handles().map(|at| space.local(at));
        let drop = (-upper.y).max(0.2);
        let ridge = steps(upper.y + 0.15 * drop, upper.y + 0.85 * drop, 48).filter_map(|y| on_skin(0.0, y));
        // Measured from the line between the lip and the bridge, so that a sloping face still has a tip.
        let nose = best(ridge, |at| at.z - 0.5 * (skull.front + (upper.z - skull.front) * -at.y / drop));
        let reach = 1.2 * drop.max(0.5 * skull.half_width());
        let chin =
            mouth::chin(sight, finding, vec2(0.0, lower.y - 0.08 * drop), reach).unwrap_or(lower.y - 0.6 * reach);
        let chin_front = on_skin(0.0, chin + 0.1 * (lower.y - chin)).map_or(lower.z, |at| at.z);
        for (name, at) in [
            (Landmark::Nose, nose.unwrap_or(0.5 * upper)),
            (Landmark::Chin, vec3(0.0, chin, chin_front)),
            (Landmark::JawHinge, vec3(0.0, 0.45 * upper.y, skull.middle())),
            (Landmark::Crown, vec3(0.0, skull.top, skull.middle())),
        ] {
            all.0[name as usize] = space.world(at);
        }
        edits.pins.iter().for_each(|pin| all.0[pin.landmark as usize] = pin.position);
        all
    }

    /// Whether a point of the face's space is on the head or the neck.
    pub(crate) fn is_on_head(&self, space: &Space, skull: &Skull, at: Vec3) -> bool {
        let [chin, neck] = self.neck(space);
        let reach = skull.half_width() * if at.y > chin { 2.0 } else { 1.2 };
        at.y > neck && at.x.abs() < reach && at.z > skull.back.max(3.0 * skull.middle()) - 0.5 * skull.half_width()
    }

    /// 1 on the face, falling to 0 before the body, the back of the skull and the crown.
    pub(crate) fn face_share(&self, space: &Space, skull: &Skull, at: Vec3) -> f32 {
        let ([chin, neck], half) = (self.neck(space), skull.half_width());
        let reach = half * (1.2 + 0.8 * ramp(at.y, chin, 0.5 * chin));
        let brow = space.local(self[Landmark::LeftBrow]).y.max(0.0);
        ease(at.y, neck, chin + 0.15 * (neck - chin))
            * ease(at.x.abs(), reach, 0.8 * reach)
            * ease(at.z, 1.15 * skull.middle(), 0.75 * skull.middle())
            * ease(at.y, brow + 1.2, brow + 0.7)
    }

    /// The heights of the chin and of the bottom of the neck.
    fn neck(&self, space: &Space) -> [f32; 2] {
        let [chin, lip] = [Landmark::Chin, Landmark::LowerLip].map(|landmark| space.local(self[landmark]).y);
        [chin.min(-0.05), chin.min(-0.05) - 0.7 * (lip - chin).max(0.05)]
    }

    pub(crate) fn set(&mut self, landmark: Landmark, position: Vec3) {
        self.0[landmark as usize] = position;
    }
}
