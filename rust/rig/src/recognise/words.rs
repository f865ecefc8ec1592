//! What a joint's name says about it.

use sinew_core::{Bone, Side};

/// A body part that a name mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// The name leaves no doubt.
    Is(Bone),
    /// The upper arm, unless that has been named already.
    Arm,
    /// The thigh or the shin, depending on what comes before it.
    Leg,
    /// Some finger.
    Finger,
    /// A metacarpal, or the hand itself.
    Palm,
    /// Part of the face or the outfit, which has no role.
    Detail,
}

/// The first entry found in a name decides, so longer and more specific words come first.
const VOCABULARY: &[(&[&str], Word)] = &[
    (&["brow", "lid", "blink", "lash", "lip", "cheek", "nose", "tongue", "teeth", "mouth"], Word::Detail),
    (&["breast", "bust", "ribs", "forehead", "upperjaw", "facial", "heel", "sleeve"], Word::Detail),
    (&["hair", "ponytail", "twintail", "braid"], Word::Is(Bone::Hair)),
    (&["skirt"], Word::Is(Bone::Skirt)),
    (&["cape", "cloak"], Word::Is(Bone::Cape)),
    (&["shoulderplate", "pauldron"], Word::Is(Bone::ShoulderPlate)),
    (&["wingfinger"], Word::Is(Bone::WingFinger)),
    (&["wing"], Word::Is(Bone::Wing)),
    (&["toe", "ball"], Word::Is(Bone::Toes)),
    (&["thumb"], Word::Is(Bone::Thumb)),
    (&["carpal", "inhand", "palm"], Word::Palm),
    (&["midleg"], Word::Leg),
    (&["index"], Word::Is(Bone::Index)),
    (&["pinky", "pinkie", "little"], Word::Is(Bone::Little)),
    (&["ring", "ringfinger", "handring"], Word::Is(Bone::Ring)),
    (&["forearm", "lowerarm", "lowarm", "armlower", "elbow"], Word::Is(Bone::LowerArm)),
    (&["upperarm", "uparm", "armupper", "bicep", "humerus", "shldr"], Word::Is(Bone::UpperArm)),
    (&["thigh", "upperleg", "upleg", "legupper", "femur"], Word::Is(Bone::UpperLeg)),
    (&["calf", "shin", "lowerleg", "lowleg", "leglower", "knee", "tibia"], Word::Is(Bone::LowerLeg)),
    (&["foot", "feet", "ankle", "paw", "hoof"], Word::Is(Bone::Foot)),
    (&["clavicle", "collar", "shoulder", "scapula"], Word::Is(Bone::Shoulder)),
    (&["neck"], Word::Is(Bone::Neck)),
    (&["spine", "chest", "torso", "abdomen", "waist"], Word::Is(Bone::Spine)),
    (&["tail"], Word::Is(Bone::Tail)),
    (&["fin", "flipper"], Word::Is(Bone::Fin)),
    (&["middle", "mid"], Word::Is(Bone::Middle)),
    (&["finger", "digit"], Word::Finger),
    (&["hand", "wrist"], Word::Is(Bone::Hand)),
    (&["arm"], Word::Arm),
    (&["leg", "frontleg", "backleg", "hindleg", "foreleg", "rearleg"], Word::Leg),
    (&["jaw"], Word::Is(Bone::Jaw)),
    (&["eye"], Word::Is(Bone::Eye)),
    (&["ear"], Word::Is(Bone::Ear)),
    (&["antenna"], Word::Is(Bone::Antenna)),
    (&["head", "skull"], Word::Is(Bone::Head)),
    (&["hip", "pelvis"], Word::Is(Bone::Hips)),
    (&["root"], Word::Is(Bone::Root)),
];

/// Words shorter than this hide inside others ("ear" in "forearm"), so they must be whole tokens.
const SHORTEST_INFIX: usize = 5;

/// Short words that still count at the start of a longer token, and at its end.
const GLUED_FIRST: &[&str] =
    &["toe", "hand", "foot", "head", "hip", "neck", "leg", "ring", "arm", "calf", "jaw", "tail"];
const GLUED_LAST: &[&str] = &["root", "toe", "hand", "foot", "head", "hip", "neck", "leg"];

const CONTROLS: &[&str] = &[
    "ik",
    "fk",
    "pole",
    "pt",
    "target",
    "ctrl",
    "ctl",
    "control",
    "mch",
    "org",
    "vis",
    "socket",
    "slot",
    "handslot",
    "weapon",
    "prop",
    "attach",
    "camera",
    "footsteps",
    "share",
    "sharebone",
    "corrective",
    "correctiveroot",
];
const ENDS: &[&str] = &["end", "nub", "tip", "leaf", "endsite"];

/// Everything that one name tells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hint {
    pub word: Option<Word>,
    pub side: Side,
    /// An animator's handle or a socket, which is no part of the body.
    pub control: bool,
    /// Marks where a chain stops.
    pub end: bool,
    pub twist: bool,
}

impl Hint {
    pub fn of(name: &str) -> Self {
        let mut tokens = tokens(name.rsplit([':', '|']).next().unwrap_or(name));
        let side = take_side(&mut tokens);
        let joined = tokens.concat();
        let has = |word: &&str| {
            tokens.iter().any(|token| token == word || token.strip_suffix('s') == Some(word))
                || (word.len() >= SHORTEST_INFIX && joined.contains(word))
        };
        let has_token = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.as_str()));
        // Names in one case ("LEFTHANDRING1", "lefttoebase") have no token borders inside them.
        let glued = |word: &&str| {
            let (first, last) = (GLUED_FIRST.contains(word), GLUED_LAST.contains(word));
            tokens.iter().any(|token| (first && token.starts_with(word)) || (last && token.ends_with(word)))
        };
        let entry = (VOCABULARY.iter().find(|(words, _)| words.iter().any(has)))
            .or_else(|| VOCABULARY.iter().find(|(words, _)| words.iter().any(glued)));
        let word = entry.map(|&(_, word)| word);
        // Character Creator's "NeckTwist" joints are the neck itself.
        let twist = (joined.contains("twist") || has_token(&["roll"])) && word != Some(Word::Is(Bone::Neck));
        Self { word, side, control: has_token(CONTROLS), end: has_token(ENDS), twist }
    }

    pub fn is(self, bone: Bone) -> bool {
        self.word == Some(Word::Is(bone))
    }
}

/// Lower-case runs of letters, split at changes of case too: "LHipJoint2" gives "l", "hip", "joint".
fn tokens(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut tokens = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let after_lower = index > 0 && letters[index - 1].is_lowercase();
        let before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_alphabetic() || (letter.is_uppercase() && (after_lower || before_lower)) {
            tokens.push(String::new());
        }
        if let (true, Some(token)) = (letter.is_alphabetic(), tokens.last_mut()) {
            token.extend(letter.to_lowercase());
        }
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

fn take_side(tokens: &mut [String]) -> Side {
    for (side, long, short) in [(Side::Left, "left", ["l", "lf", "lft"]), (Side::Right, "right", ["r", "rt", "rgt"])] {
        for token in tokens.iter_mut() {
            if let Some((before, after)) = token.split_once(long) {
                // What precedes the side is an exporter's prefix, unless nothing follows.
                *token = if after.is_empty() { before } else { after }.to_owned();
                return side;
            }
            if short.contains(&token.as_str()) {
                token.clear();
                return side;
            }
        }
    }
    Side::Centre
}
