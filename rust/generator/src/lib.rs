//! Procedural characters with known skeletons, for tests, benchmarks and the sample.
//!
//! ```text
//! let hero = Preset::Hero.generate();
//! let dense = Preset::Human.design().generate(Detail::Triangles(1_000_000));
//! let custom = Humanoid { fingers: Fingers::Mitten, cape: true, ..Humanoid::default() }.generate();
//! ```
//!
//! Characters are in metres, stand on y = 0 and face +Z.

mod creature;
mod field;
mod fuse;
mod humanoid;
mod mesher;
mod model;
mod patch;
mod preset;
mod random;
mod simplify;
mod wing;

use glam::Vec3;
use sinew_core::{BodyPlan, Bone, Joint, Mesh, Skeleton};

pub use creature::{Creature, Species};
pub use fuse::fuse;
pub use humanoid::{Build, Fingers, Hair, Humanoid, Pose, Skirt};
pub use preset::Preset;

/// Cells along the longest side at [`Detail::Draft`].
const DRAFT_CELLS: f32 = 96.0;
/// Cells along the longest side at [`Detail::Game`], and the error allowed in thinning them as a share of that side.
const GAME_CELLS: f32 = 640.0;
const GAME_TOLERANCE: f32 = 0.0013;

/// What a part of the mesh is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PartKind {
    /// The skin of the body, with any tail, ears and wings.
    Body,
    /// Brows, lashes and lips.
    Face,
    /// Eyeballs.
    Eye,
    /// Teeth of the upper jaw.
    UpperTeeth,
    /// Teeth of the lower jaw, and the tongue.
    LowerTeeth,
    /// Hair that stays with the head.
    ShortHair,
    /// Hair that should swing.
    LongHair,
    /// A skirt or the tails of a coat.
    Skirt,
    /// A cape.
    Cape,
    /// Clothes that follow the body under them.
    Clothes,
    /// Something rigid that is worn: a helmet or a backpack.
    Gear,
    /// Shoulder plates.
    ShoulderPlate,
    /// Something held in the hand.
    Prop,
}

/// A generated character and the truth about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Character {
    /// The triangles, in named parts.
    pub mesh: Mesh,
    /// Linear RGB for each part.
    pub colours: Vec<Vec3>,
    /// What each part is.
    pub kinds: Vec<PartKind>,
    /// The joints that the shape was built around, hips first, each with a role and a tail.
    pub skeleton: Skeleton,
    /// Its body plan.
    pub plan: BodyPlan,
}

impl Character {
    /// Each vertex's part's colour, as `sinew_formats::write_glb` takes them.
    pub fn vertex_colours(&self) -> Vec<Vec3> {
        let parts = self.mesh.parts.iter().zip(&self.colours);
        parts.flat_map(|(part, &colour)| std::iter::repeat_n(colour, part.vertices.len())).collect()
    }

    /// The vertices of every part of one kind.
    pub fn vertices_of(&self, kind: PartKind) -> Vec<u32> {
        let parts = self.mesh.parts.iter().zip(&self.kinds).filter(|&(_, &own)| own == kind);
        parts.flat_map(|(part, _)| part.vertices.start as u32..part.vertices.end as u32).collect()
    }

    /// The skeleton without the joints of hair, capes, skirts, jaw, eyes and shoulder plates.
    pub fn body_skeleton(&self) -> Skeleton {
        let attached = [Bone::Hair, Bone::Cape, Bone::Skirt, Bone::Jaw, Bone::Eye, Bone::ShoulderPlate];
        let (mut body, mut index_of) = (Skeleton::default(), Vec::new());
        for joint in &self.skeleton.joints {
            index_of.push(body.joints.len());
            if !joint.role.is_some_and(|role| attached.contains(&role.bone)) {
                body.push(Joint { parent: joint.parent.map(|parent| index_of[parent]), ..joint.clone() });
            }
        }
        body
    }
}

/// How finely a character is meshed. Fingers, faces and membranes always get cells small enough to show them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Quick enough for tests.
    #[default]
    Draft,
    /// This many cells along the longest side, from 24 to 4096.
    Cells(u32),
    /// About this many triangles. There are about half as many vertices.
    Triangles(usize),
    /// Meshed finely, then thinned where it is flat, like a game asset. It takes a few seconds.
    Game,
}

/// Something to generate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Design {
    /// A figure on two legs.
    Humanoid(Humanoid),
    /// An animal or a monster.
    Creature(Creature),
}

impl From<Humanoid> for Design {
    fn from(humanoid: Humanoid) -> Self {
        Self::Humanoid(humanoid)
    }
}

impl Design {
    /// Builds the character. The same design and detail give the same mesh.
    pub fn generate(&self, detail: Detail) -> Character {
        let (model, plan) = match self {
            Self::Humanoid(humanoid) => (humanoid.model(), BodyPlan::Biped),
            Self::Creature(creature) => creature.model(),
        };
        let with_cells = |cells: f32| model.mesh(plan, model.size() / cells.clamp(24.0, 4096.0), |patch| patch);
        match detail {
            Detail::Draft => with_cells(DRAFT_CELLS),
            Detail::Game => model.mesh(plan, model.size() / GAME_CELLS, |patch| {
                simplify::simplify(&patch, model.size() * GAME_TOLERANCE)
            }),
            Detail::Cells(cells) => with_cells(cells as f32),
            Detail::Triangles(wanted) => {
                let refine =
                    |cells: f32| cells * (wanted as f32 / with_cells(cells).mesh.triangles.len() as f32).sqrt();
                with_cells(refine(refine(refine(DRAFT_CELLS).min(3.0 * DRAFT_CELLS)).min(4.0 * DRAFT_CELLS)))
            }
        }
    }
}
