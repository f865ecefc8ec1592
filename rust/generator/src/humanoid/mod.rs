//! Figures on two legs.

mod body;
mod clothes;
mod gear;
mod hair;
mod hand;
mod head;

use crate::{Character, Design, Detail, model::Model};

/// Proportions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Build {
    /// Seven and a half heads tall.
    #[default]
    Realistic,
    /// Five heads tall and slim, with large eyes.
    Stylised,
    /// Under three heads tall.
    Chibi,
    /// Wide, with thick limbs and a small head.
    Bulky,
    /// The head sits straight on a barrel of a trunk.
    Neckless,
}

/// How the arms are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pose {
    /// Level.
    #[default]
    T,
    /// 42 degrees below level.
    A,
    /// Hanging close to the ribs.
    ArmsDown,
}

/// What a hand ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fingers {
    /// This many, up to 5. Two or more include a thumb.
    Count(u8),
    /// A thumb and one broad finger.
    Mitten,
}

impl Default for Fingers {
    fn default() -> Self {
        Self::Count(5)
    }
}

/// A hairstyle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hair {
    /// No hair.
    #[default]
    Bald,
    /// A cap of locks that ends at the jaw.
    Short,
    /// Loose locks to the middle of the back.
    Long,
    /// One tail at the back.
    Ponytail,
    /// A string of separate beads down the back.
    Braid,
    /// A tail on each side.
    TwinTails,
}

/// Cloth that hangs from the waist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Skirt {
    /// None.
    #[default]
    None,
    /// To above the knee.
    Short,
    /// To the ankle.
    Long,
    /// Open at the front, to the knee.
    CoatTails,
}

/// A figure on two legs. The default is one bare shell in a T-pose. What it wears are separate shells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Humanoid {
    pub build: Build,
    pub pose: Pose,
    pub fingers: Fingers,
    /// Stands on its toes, with a raised hock.
    pub digitigrade: bool,
    pub tail: bool,
    /// Tall animal ears.
    pub ears: bool,
    pub wings: bool,
    /// Eyeballs, with lashes, brows and lips.
    pub eyes: bool,
    pub hair: Hair,
    pub skirt: Skirt,
    pub cape: bool,
    pub coat: bool,
    pub trousers: bool,
    pub belt: bool,
    pub boots: bool,
    pub helmet: bool,
    pub backpack: bool,
    pub shoulder_plates: bool,
    /// In the right hand.
    pub sword: bool,
    /// Melts everything but the eyes and face into one closed skin. Parts still say what is what.
    pub fused: bool,
}

impl Humanoid {
    /// The character at [`Detail::Draft`].
    pub fn generate(&self) -> Character {
        Design::Humanoid(*self).generate(Detail::Draft)
    }

    pub(crate) fn model(&self) -> Model {
        let mut model = Model::default();
        model.fused = self.fused;
        let figure = body::build(self, &mut model);
        hair::add(self.hair, &figure, &mut model);
        clothes::add(self, &figure, &mut model);
        gear::add(self, &figure, &mut model);
        model
    }
}
