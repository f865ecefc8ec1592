//! Animals and monsters.

mod arthropod;
mod beast;
mod bird;
mod legless;
mod muzzle;

use glam::{Vec3, vec3};
use sinew_core::{BodyPlan, Side};

use crate::{
    Character, Design, Detail, PartKind,
    model::{Label, Model, Paint},
};

/// A kind of creature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Species {
    /// A dog-like animal with ears and a tail.
    Quadruped,
    /// Four legs, membrane wings with fingers, a long neck and a long tail.
    Dragon,
    /// Spread wings, two legs and a fanned tail.
    Bird,
    /// Tail, back and side fins.
    Fish,
    /// Lying straight.
    Snake,
    /// Lying in an S.
    CurvedSnake,
    /// Six legs and antennae.
    Insect,
    /// Eight legs.
    Spider,
    /// Five arms flat on the floor.
    Starfish,
    /// A lump with tentacles and no symmetry.
    Blob,
}

/// A creature. Species with no jaws ignore `open_mouth`, and those with no head ignore `eyes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Creature {
    /// What it is.
    pub species: Species,
    /// Parted jaws. Quadrupeds and dragons also get teeth and a tongue as shells.
    pub open_mouth: bool,
    /// Eyeballs as shells.
    pub eyes: bool,
}

impl Creature {
    /// One shell, with a closed mouth and no eyeballs.
    pub fn plain(species: Species) -> Self {
        Self { species, open_mouth: false, eyes: false }
    }

    /// The character at [`Detail::Draft`].
    pub fn generate(&self) -> Character {
        Design::Creature(*self).generate(Detail::Draft)
    }

    pub(crate) fn model(&self) -> (Model, BodyPlan) {
        match self.species {
            Species::Quadruped | Species::Dragon => (beast::model(self), BodyPlan::Quadruped),
            Species::Bird => (bird::model(self), BodyPlan::Avian),
            Species::Fish => (legless::fish(self), BodyPlan::Aquatic),
            Species::Snake | Species::CurvedSnake => (legless::snake(self), BodyPlan::Serpent),
            Species::Insect => (arthropod::model(self), BodyPlan::Hexapod),
            Species::Spider => (arthropod::model(self), BodyPlan::Octopod),
            Species::Starfish => (legless::starfish(), BodyPlan::Other),
            Species::Blob => (legless::blob(), BodyPlan::Other),
        }
    }
}

fn hide(colour: u32) -> Label {
    Label("body", PartKind::Body, Paint("hide", colour))
}

/// Points with radii on one side, from rows of x, y, z and radius on the left.
fn run<const N: usize>(side: Side, rows: [[f32; 4]; N]) -> [(Vec3, f32); N] {
    rows.map(|[x, y, z, radius]| (vec3(x * side.sign(), y, z), radius))
}
