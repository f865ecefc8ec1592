use std::{fmt, str::FromStr};

use sinew_core::Error;

use crate::{Build, Character, Design, Detail, Fingers, Hair, Humanoid, Pose, Skirt};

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
}

impl Preset {
    /// What it is made from.
    pub fn design(self) -> Design {
        let bare = Humanoid::default();
        let relaxed = Humanoid { pose: Pose::A, ..bare };
        let dressed = Humanoid { coat: true, belt: true, boots: true, eyes: true, ..relaxed };
        Design::Humanoid(match self {
            Self::Human => bare,
            Self::HumanAPose => relaxed,
            Self::HumanArmsDown => Humanoid { pose: Pose::ArmsDown, ..bare },
            Self::Chibi => Humanoid { build: Build::Chibi, fingers: Fingers::Mitten, eyes: true, ..bare },
            Self::Bulky => Humanoid { build: Build::Bulky, fingers: Fingers::Count(4), ..relaxed },
            Self::Neckless => Humanoid { build: Build::Neckless, fingers: Fingers::Count(3), ..bare },
            Self::Foxfolk => Humanoid { digitigrade: true, tail: true, ears: true, ..relaxed },
            Self::Demon => Humanoid { wings: true, tail: true, ..relaxed },
            Self::Traveller => Humanoid { trousers: true, backpack: true, hair: Hair::Short, ..dressed },
            Self::Knight => Humanoid { helmet: true, shoulder_plates: true, cape: true, sword: true, ..dressed },
            Self::Princess => Humanoid { hair: Hair::Long, skirt: Skirt::Long, boots: false, ..dressed },
            Self::Figurine => {
                Humanoid { build: Build::Stylised, hair: Hair::TwinTails, skirt: Skirt::Short, fused: true, ..relaxed }
            }
            Self::Hero => {
                Humanoid { build: Build::Stylised, hair: Hair::Ponytail, skirt: Skirt::Short, cape: true, ..dressed }
            }
        })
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
