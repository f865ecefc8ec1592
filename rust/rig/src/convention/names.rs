//! Each convention's name for each role.

use rustc_hash::FxHashSet;
use sinew_core::{Bone, Role, Side, Skeleton};

use super::Convention::{self, *};
use crate::{chains::is_digit, twist::limb_of};

/// The roles in a skeleton. What a chain is called depends on how many like it there are.
pub(super) struct Census(FxHashSet<Role>);

impl Census {
    pub fn of(skeleton: &Skeleton) -> Self {
        Self(skeleton.joints.iter().filter_map(|joint| joint.role).collect())
    }

    fn chains_like(&self, role: Role) -> u8 {
        let alike = self.0.iter().filter(|other| other.bone == role.bone && other.side == role.side);
        alike.map(|other| other.chain.saturating_add(1)).max().unwrap_or(1)
    }
}

/// The humanoid's bones: Mixamo's word, Unity's and VRM's, Unreal's, and Character Creator's and Tripo's.
const WORDS: &[(Bone, [&str; 4])] = &[
    (Bone::Hips, ["Hips", "Hips", "pelvis", "Hip"]),
    (Bone::Head, ["Head", "Head", "head", "Head"]),
    (Bone::Jaw, ["Jaw", "Jaw", "jaw", "JawRoot"]),
    (Bone::Eye, ["Eye", "Eye", "eye", "Eye"]),
    (Bone::Shoulder, ["Shoulder", "Shoulder", "clavicle", "Clavicle"]),
    (Bone::UpperArm, ["Arm", "UpperArm", "upperarm", "Upperarm"]),
    (Bone::LowerArm, ["ForeArm", "LowerArm", "lowerarm", "Forearm"]),
    (Bone::Hand, ["Hand", "Hand", "hand", "Hand"]),
    (Bone::Thumb, ["HandThumb", "Thumb", "thumb", "Thumb"]),
    (Bone::Index, ["HandIndex", "Index", "index", "Index"]),
    (Bone::Middle, ["HandMiddle", "Middle", "middle", "Mid"]),
    (Bone::Ring, ["HandRing", "Ring", "ring", "Ring"]),
    (Bone::Little, ["HandPinky", "Little", "pinky", "Pinky"]),
    (Bone::UpperLeg, ["UpLeg", "UpperLeg", "thigh", "Thigh"]),
    (Bone::LowerLeg, ["Leg", "LowerLeg", "calf", "Calf"]),
    (Bone::Foot, ["Foot", "Foot", "foot", "Foot"]),
    (Bone::Toes, ["ToeBase", "Toes", "ball", "ToeBase"]),
    (Bone::ShoulderPlate, ["ShoulderPlate", "ShoulderPlate", "shoulder_plate", "ShoulderPlate"]),
];

impl Convention {
    /// Renames every joint that is still named after a role.
    pub(crate) fn rename(self, skeleton: &mut Skeleton) {
        let census = Census::of(skeleton);
        for joint in &mut skeleton.joints {
            if let (Some(role), Ok(_)) = (joint.role, joint.name.trim_end_matches('_').parse::<Role>()) {
                joint.name = self.joint_name(role, &census);
            }
        }
    }

    pub(super) fn joint_name(self, role: Role, census: &Census) -> String {
        match (self, role.bone) {
            (Mixamo, Bone::Root) => "Root".into(),
            (Cc4, Bone::Root) => self.dress(Side::Centre, "BoneRoot"),
            _ => self.dress(role.side, &self.stem(role, census)),
        }
    }

    /// Adds the prefix and the side.
    pub(super) fn dress(self, side: Side, stem: &str) -> String {
        let sided = |names: [&'static str; 3]| names[side as usize];
        match self {
            Mixamo => format!("mixamorig:{}{stem}", sided(["", "Left", "Right"])),
            Unity => format!("{}{stem}", sided(["", "Left", "Right"])),
            Unreal => format!("{}{}", stem.to_lowercase(), sided(["", "_l", "_r"])),
            Vrm if side == Side::Centre => stem[..1].to_lowercase() + &stem[1..],
            Vrm => format!("{}{stem}", sided(["", "left", "right"])),
            Cc4 => format!("CC_Base_{}{stem}", sided(["", "L_", "R_"])),
            Tripo => format!("{}{stem}", sided(["", "L_", "R_"])),
        }
    }

    pub(super) fn word(self, bone: Bone) -> Option<&'static str> {
        let column = match self {
            Mixamo => 0,
            Unity | Vrm => 1,
            Unreal => 2,
            Cc4 | Tripo => 3,
        };
        WORDS.iter().find(|(listed, _)| *listed == bone).map(|(_, words)| words[column])
    }

    fn stem(self, role: Role, census: &Census) -> String {
        let link = usize::from(role.link);
        if let Some(limb) = limb_of(role.bone).and_then(|limb| self.word(limb)) {
            return self.twist_stem(self.with_chain(limb, role, census), role, census);
        }
        match (role.bone, self.word(role.bone)) {
            (Bone::Root, _) => "Root".into(),
            (Bone::Spine | Bone::Neck, _) if role.chain == 0 => self.column_stem(role.bone, link),
            (Bone::LowerLeg, _) if link == 1 => self.with_chain("Hock", role, census),
            (bone, Some(word)) if is_digit(bone) => self.finger_stem(self.with_chain(word, role, census), role),
            (_, Some(word)) if link == 0 => self.with_chain(word, role, census),
            (_, Some(word)) => self.numbered(&self.with_chain(word, role, census), link + 1),
            (_, None) => self.numbered(&self.chain_word(role, census), link + 1),
        }
    }

    fn column_stem(self, bone: Bone, link: usize) -> String {
        let (word, spine) = if bone == Bone::Spine { ("Spine", true) } else { ("Neck", false) };
        match (self, link) {
            (Unreal, _) => self.numbered(word, link + 1),
            (Cc4 | Tripo, _) if !spine => self.numbered("NeckTwist", link + 1),
            (Cc4 | Tripo, 0) => "Waist".into(),
            (Unity | Vrm, 1) if spine => "Chest".into(),
            (Unity | Vrm, 2) if spine => "UpperChest".into(),
            (_, 0) => word.into(),
            _ => self.numbered(word, link),
        }
    }

    fn finger_stem(self, word: String, role: Role) -> String {
        let link = usize::from(role.link);
        match self {
            Vrm if role.bone == Bone::Thumb && link < 3 => word + ["Metacarpal", "Proximal", "Distal"][link],
            Unity | Vrm if link < 3 => word + ["Proximal", "Intermediate", "Distal"][link],
            Unreal => self.numbered(&word, link + 1),
            _ => format!("{word}{}", link + 1),
        }
    }

    fn twist_stem(self, limb: String, role: Role, census: &Census) -> String {
        let link = usize::from(role.link);
        let pair = census.0.contains(&role.link(1));
        match self {
            // The Mannequin counts from the end that twists: the shoulder and hip, but the wrist and ankle.
            Unreal if pair && link < 2 && matches!(role.bone, Bone::LowerArmTwist | Bone::LowerLegTwist) => {
                self.numbered(&(limb + "_twist"), 2 - link)
            }
            Unreal => self.numbered(&(limb + "_twist"), link + 1),
            Mixamo | Unity | Vrm if !pair => limb + "Twist",
            _ => self.numbered(&(limb + "Twist"), link + 1),
        }
    }

    /// The word for a chain that no convention has: "FrontLeg", "Tail", "HairC".
    fn chain_word(self, role: Role, census: &Census) -> String {
        let places: &[&str] = match (role.bone, census.chains_like(role)) {
            (Bone::Leg, 2) => &["front_", "hind_"],
            (Bone::Leg, 3) => &["front_", "mid_", "hind_"],
            _ => &[],
        };
        let place = places.get(usize::from(role.chain));
        let snake = format!("{}{}", place.unwrap_or(&""), role.bone.name());
        let capitalised = || snake.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let word: String = if self == Unreal { snake.clone() } else { capitalised() };
        if place.is_some() { word } else { self.with_chain(&word, role, census) }
    }

    /// Several chains of one kind are lettered: A to Z, then AA.
    fn with_chain(self, word: &str, role: Role, census: &Census) -> String {
        let letter = |index: u8| char::from(b'A' + index).to_string();
        let letters = (role.chain / 26).checked_sub(1).map(letter).unwrap_or_default() + &letter(role.chain % 26);
        let lettered = role.chain > 0 || (self.word(role.bone).is_none() && census.chains_like(role) > 1);
        match self {
            _ if !lettered => word.into(),
            Unreal => format!("{word}_{letters}"),
            _ => format!("{word}{letters}"),
        }
    }

    pub(super) fn numbered(self, word: &str, number: usize) -> String {
        match self {
            Mixamo | Unity | Vrm => format!("{word}{number}"),
            Unreal => format!("{word}_{number:02}"),
            Cc4 | Tripo => format!("{word}{number:02}"),
        }
    }
}

/// Adds a number to each name, from joint `first` on, that is reserved or that an earlier joint has.
/// Case is ignored, as Unreal ignores it.
pub(crate) fn make_unique(skeleton: &mut Skeleton, first: usize, reserved: &[String]) {
    let (earlier, later) = skeleton.joints.split_at_mut(first);
    let names = reserved.iter().chain(earlier.iter().map(|joint| &joint.name));
    let mut taken: FxHashSet<String> = names.map(|name| name.to_lowercase()).collect();
    for joint in later {
        let (base, mut number) = (joint.name.clone(), 1);
        while !taken.insert(joint.name.to_lowercase()) {
            number += 1;
            joint.name = format!("{base}_{number}");
        }
    }
}
