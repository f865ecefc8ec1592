use std::{fmt, str::FromStr};

use sinew_core::Error;

use crate::{Build, Character, Creature, Design, Detail, Fingers, Hair, Humanoid, Pose, Skirt, Species};

macro_rules! presets {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A named design.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Preset { $($(#[$doc])* $variant,)* }

        impl Preset {
            /// Every preset, humanoids first.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

presets! {
    /// One bare shell in a T-pose, with five fingers.
    Human = "human",
    /// The same in an A-pose.
    HumanAPose = "human-a-pose",
    /// The same with the arms close to the ribs.
    HumanArmsDown = "human-arms-down",
    /// A huge head, short limbs, mittens and eyeballs.
    Chibi = "chibi",
    /// A heavy figure with four fingers.
    Bulky = "bulky",
    /// A head set straight on a barrel, with three fingers.
    Neckless = "neckless",
    /// Digitigrade legs, a tail and tall ears.
    Foxfolk = "foxfolk",
    /// Membrane wings and a tail.
    Demon = "demon",
    /// Coat, trousers, belt, boots, short hair and a backpack as shells, none of which swings.
    Traveller = "traveller",
    /// Helmet, shoulder plates, cape and a sword in the right hand.
    Knight = "knight",
    /// Long hair and a long dress.
    Princess = "princess",
    /// Twin tails and a short skirt, melted into one skin with the body.
    Figurine = "figurine",
    /// The sample character: face, ponytail, clothes, skirt and cape.
    Hero = "hero",
    /// Ears, a tail, eyeballs and an open mouth with teeth and a tongue.
    Quadruped = "quadruped",
    /// Four legs, membrane wings, a long neck, eyeballs and an open mouth.
    Dragon = "dragon",
    /// Spread wings and a closed beak.
    Bird = "bird",
    /// Fins and eyeballs.
    Fish = "fish",
    /// Lying straight.
    Snake = "snake",
    /// Lying in an S.
    CurvedSnake = "curved-snake",
    /// Six legs and antennae.
    Insect = "insect",
    /// Eight legs.
    Spider = "spider",
    /// Five arms and no head.
    Starfish = "starfish",
    /// Tentacles and no symmetry.
    Blob = "blob",
}

impl Preset {
    /// What it is made from.
    pub fn design(self) -> Design {
        let bare = Humanoid::default();
        let relaxed = Humanoid { pose: Pose::A, ..bare };
        let dressed = Humanoid { coat: true, belt: true, boots: true, eyes: true, ..relaxed };
        let plain = |species| Design::Creature(Creature::plain(species));
        let detailed = |species, open_mouth| Design::Creature(Creature { species, open_mouth, eyes: true });
        match self {
            Self::Human => bare.into(),
            Self::HumanAPose => relaxed.into(),
            Self::HumanArmsDown => Humanoid { pose: Pose::ArmsDown, ..bare }.into(),
            Self::Chibi => Humanoid { build: Build::Chibi, fingers: Fingers::Mitten, eyes: true, ..bare }.into(),
            Self::Bulky => Humanoid { build: Build::Bulky, fingers: Fingers::Count(4), ..relaxed }.into(),
            Self::Neckless => Humanoid { build: Build::Neckless, fingers: Fingers::Count(3), ..bare }.into(),
            Self::Foxfolk => Humanoid { digitigrade: true, tail: true, ears: true, ..relaxed }.into(),
            Self::Demon => Humanoid { wings: true, tail: true, ..relaxed }.into(),
            Self::Traveller => Humanoid { trousers: true, backpack: true, hair: Hair::Short, ..dressed }.into(),
            Self::Knight => {
                Humanoid { trousers: true, helmet: true, shoulder_plates: true, cape: true, sword: true, ..dressed }
                    .into()
            }
            Self::Princess => Humanoid { hair: Hair::Long, skirt: Skirt::Long, boots: false, ..dressed }.into(),
            Self::Figurine => {
                Humanoid { build: Build::Stylised, hair: Hair::TwinTails, skirt: Skirt::Short, fused: true, ..relaxed }
                    .into()
            }
            Self::Hero => {
                Humanoid { build: Build::Stylised, hair: Hair::Ponytail, skirt: Skirt::Short, cape: true, ..dressed }
                    .into()
            }
            Self::Quadruped => detailed(Species::Quadruped, true),
            Self::Dragon => detailed(Species::Dragon, true),
            Self::Fish => detailed(Species::Fish, false),
            Self::Bird => plain(Species::Bird),
            Self::Snake => plain(Species::Snake),
            Self::CurvedSnake => plain(Species::CurvedSnake),
            Self::Insect => plain(Species::Insect),
            Self::Spider => plain(Species::Spider),
            Self::Starfish => plain(Species::Starfish),
            Self::Blob => plain(Species::Blob),
        }
    }

    /// The character at [`Detail::Draft`].
    pub fn generate(self) -> Character {
        self.design().generate(Detail::Draft)
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|preset| preset.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|preset| preset.name()).collect();
            Error::InvalidArgument(format!("{text:?} is not a preset: use one of {}", names.join(", ")))
        })
    }
}
