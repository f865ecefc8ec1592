//! An avatar's name, authors and terms of use.

use serde_json::{Map, Value, json};
use sinew_core::{Error, Result};

use super::{Draft, VrmOptions, VrmVersion, child};
use crate::gltf::{
    json::{self, entries, items, text},
    media_type,
};

const LICENCE_URL: &str = "https://vrm.dev/licenses/1.0/";
const NO_AUTHOR: &str = "Unknown";
const OLD_LICENCES: [&str; 9] = [
    "Redistribution_Prohibited",
    "CC0",
    "CC_BY",
    "CC_BY_NC",
    "CC_BY_SA",
    "CC_BY_NC_SA",
    "CC_BY_ND",
    "CC_BY_NC_ND",
    "Other",
];

/// What a field holds. Of a choice's values the most restrictive comes first, and is the default.
#[derive(Clone, Copy)]
enum Kind {
    Text,
    Texts,
    Flag,
    /// Its values, and what each is in version 0.x.
    Choice(&'static [&'static str], &'static [&'static str]),
}

/// Each field's name in version 1.0 and in 0.x, where it has one.
const FIELDS: [(Option<&str>, Option<&str>, Kind); 20] = [
    (Some("name"), Some("title"), Kind::Text),
    (Some("version"), Some("version"), Kind::Text),
    (Some("authors"), Some("author"), Kind::Texts),
    (Some("copyrightInformation"), None, Kind::Text),
    (Some("contactInformation"), Some("contactInformation"), Kind::Text),
    (Some("references"), Some("reference"), Kind::Texts),
    (Some("thirdPartyLicenses"), None, Kind::Text),
    (Some("licenseUrl"), None, Kind::Choice(&[LICENCE_URL], &[])),
    (
        Some("avatarPermission"),
        Some("allowedUserName"),
        Kind::Choice(
            &["onlyAuthor", "onlySeparatelyLicensedPerson", "everyone"],
            &["OnlyAuthor", "ExplicitlyLicensedPerson", "Everyone"],
        ),
    ),
    (Some("allowExcessivelyViolentUsage"), Some("violentUssageName"), Kind::Flag),
    (Some("allowExcessivelySexualUsage"), Some("sexualUssageName"), Kind::Flag),
    (
        Some("commercialUsage"),
        Some("commercialUssageName"),
        Kind::Choice(&["personalNonProfit", "personalProfit", "corporation"], &["Disallow", "Disallow", "Allow"]),
    ),
    (Some("allowPoliticalOrReligiousUsage"), None, Kind::Flag),
    (Some("allowAntisocialOrHateUsage"), None, Kind::Flag),
    (Some("creditNotation"), None, Kind::Choice(&["required", "unnecessary"], &[])),
    (Some("allowRedistribution"), None, Kind::Flag),
    (
        Some("modification"),
        None,
        Kind::Choice(&["prohibited", "allowModification", "allowModificationRedistribution"], &[]),
    ),
    (Some("otherLicenseUrl"), Some("otherLicenseUrl"), Kind::Text),
    (None, Some("licenseName"), Kind::Choice(&OLD_LICENCES, &OLD_LICENCES)),
    (None, Some("otherPermissionUrl"), Kind::Text),
];

/// Fields of a VRM's `meta`, by their names in version 1.0, with `licenseName` and `otherPermissionUrl` from 0.x.
///
/// A field that is not set keeps the value that a VRM has, or else is the most restrictive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VrmMeta(Map<String, Value>);

impl VrmMeta {
    /// Reads one JSON object of such fields.
    pub fn from_json(text: &str) -> Result<Self> {
        let fields: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::InvalidArgument(format!("the metadata is not a JSON object: {cause}")))?;
        let mut meta = Self::default();
        fields.into_iter().try_for_each(|(field, value)| meta.set(&field, value))?;
        Ok(meta)
    }

    /// Sets one field. A list of texts may be given as one text.
    pub fn set(&mut self, field: &str, value: impl Into<Value>) -> Result<()> {
        let Some(&(.., kind)) = FIELDS.iter().find(|(new, old, _)| new.or(*old) == Some(field)) else {
            let known: Vec<&str> = FIELDS.iter().filter_map(|(new, old, _)| new.or(*old)).collect();
            return Err(Error::InvalidArgument(format!("{field:?} is not VRM metadata: use {}", known.join(", "))));
        };
        let value = match (kind, value.into()) {
            (Kind::Texts, Value::String(one)) => json!([one]),
            (_, value) => value,
        };
        let is_text = |value: &Value| !text(value).trim().is_empty();
        let wanted = match kind {
            Kind::Text if !is_text(&value) => "a text that is not empty".into(),
            Kind::Texts if items(&value).is_empty() || !items(&value).iter().all(is_text) => "one text or more".into(),
            Kind::Flag if !value.is_boolean() => "true or false".into(),
            Kind::Choice(values, _) if !values.contains(&text(&value)) => values.join(" or "),
            _ => {
                self.0.insert(field.into(), value);
                return Ok(());
            }
        };
        Err(Error::InvalidArgument(format!("the metadata's {field} has to be {wanted}")))
    }

    /// Sets the fields that `other` has.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

impl Kind {
    fn restrictive(self) -> Option<Value> {
        match self {
            Self::Text | Self::Texts => None,
            Self::Flag => Some(false.into()),
            Self::Choice(values, _) => Some(values[0].into()),
        }
    }

    fn in_version(self, version: VrmVersion, value: Value) -> Value {
        match (self, version) {
            (Self::Text, _) | (_, VrmVersion::One) => value,
            (Self::Texts, _) => items(&value).iter().map(text).collect::<Vec<_>>().join(", ").into(),
            (Self::Flag, _) => if value == true { "Allow" } else { "Disallow" }.into(),
            (Self::Choice(new, old), _) => old[new.iter().position(|&own| value == own).unwrap_or(0)].into(),
        }
    }
}

pub(super) fn write(draft: &mut Draft, name: &str, options: &VrmOptions, warnings: &mut Vec<String>) -> Result<()> {
    let (version, mut given) = (draft.version, options.meta.clone());
    let is_new = draft.root().get("meta").is_none() && !take_earlier(draft, &mut given, warnings);
    if is_new {
        if !given.0.contains_key("authors") {
            warnings.push(format!("the VRM's author is {NO_AUTHOR:?}: set yours with the --author of rig or export"));
        }
        given.0.entry("name").or_insert(if name.is_empty() { "Avatar" } else { name }.into());
        given.0.entry("authors").or_insert(json!([NO_AUTHOR]));
        if version == VrmVersion::Zero && given.0.contains_key("otherLicenseUrl") {
            given.0.entry("licenseName").or_insert("Other".into());
        }
    }
    let mut homeless = Vec::new();
    for (new, old, kind) in FIELDS {
        let field = new.or(old).unwrap_or_default();
        match (version.pick(old, new), given.0.get(field).cloned().or(kind.restrictive().filter(|_| is_new))) {
            (Some(key), Some(value)) => child(draft.root(), "meta")[key] = kind.in_version(version, value),
            (None, Some(value)) if Some(&value) != kind.restrictive().as_ref() => homeless.push(field),
            _ => {}
        }
    }
    if version == VrmVersion::Zero && given.0.get("commercialUsage").is_some_and(|own| own == "personalProfit") {
        homeless.push("personalProfit");
    }
    if !homeless.is_empty() {
        warnings.push(format!("VRM {} has no place for the metadata's {}", version.name(), homeless.join(", ")));
    }
    options.thumbnail.as_deref().map_or(Ok(()), |picture| add_thumbnail(draft, picture))
}

/// Takes back the metadata that a plain GLB kept from the VRM that it was, and says whether it is whole.
///
/// The two versions' licences are different documents, so from the other version only the credits are taken.
fn take_earlier(draft: &mut Draft, given: &mut VrmMeta, warnings: &mut Vec<String>) -> bool {
    let Some(earlier) = draft.gltf.json["asset"]["extras"].get("vrmMeta").cloned() else { return false };
    let was = if earlier.get("licenseUrl").is_some() { VrmVersion::One } else { VrmVersion::Zero };
    if was == draft.version && entries(&earlier).next().is_some() {
        json::remove(&mut draft.gltf.json["asset"]["extras"], "vrmMeta");
        draft.root()["meta"] = earlier;
        return true;
    }
    let mut credits = VrmMeta::default();
    for (new, old) in FIELDS.iter().filter(|own| own.2.restrictive().is_none()).filter_map(|own| own.0.zip(own.1)) {
        // An empty field is left out.
        let _ = credits.set(new, earlier[was.pick(old, new)].clone());
    }
    credits.extend(given);
    *given = credits;
    let (was, now) = (was.name(), draft.version.name());
    warnings
        .push(format!("its terms of use as a VRM {was} stay in asset.extras.vrmMeta, and are not translated to {now}"));
    false
}

fn add_thumbnail(draft: &mut Draft, picture: &[u8]) -> Result<()> {
    let kind = media_type(picture).filter(|kind| ["image/png", "image/jpeg"].contains(kind));
    let reader = image::ImageReader::new(std::io::Cursor::new(picture)).with_guessed_format();
    if kind.is_none() || !reader.is_ok_and(|own| own.into_dimensions().is_ok_and(|(width, height)| width == height)) {
        return Err(Error::InvalidArgument("the thumbnail has to be a square PNG or JPEG".into()));
    }
    let view = draft.gltf.push_view(picture.to_vec(), json!({}));
    let image = draft.gltf.push("images", json!({"name": "Thumbnail", "bufferView": view, "mimeType": kind}));
    let (key, index) = match draft.version {
        VrmVersion::Zero => {
            let sampler = draft.gltf.push_once("samplers", json!({}));
            ("texture", draft.gltf.push("textures", json!({"source": image, "sampler": sampler})))
        }
        VrmVersion::One => ("thumbnailImage", image),
    };
    child(draft.root(), "meta")[key] = index.into();
    Ok(())
}
