//! MToon materials. Each glTF material stays as it is, for programs that do not know VRM.

use glam::{DVec3, DVec4, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sinew_core::{Error, Result};

use super::{Draft, VrmVersion, child};
use crate::{
    build::matte,
    gltf::{
        Gltf,
        json::{self, index, text},
    },
    names::Names,
};

/// How sharply light turns to shade, from 0 to 1, as version 0.x measures it.
const SHARPNESS: f64 = 0.8;

/// How a new VRM's materials are shaded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Toon {
    /// If not, they stay physically based.
    pub enabled: bool,
    /// The brightness of the side away from the light, from 0 to 1.
    pub shade: f32,
    /// The width of a black outline, in metres, up to 0.1. Zero draws none.
    pub outline: f32,
}

impl Default for Toon {
    fn default() -> Self {
        Self { enabled: true, shade: 0.6, outline: 0.0 }
    }
}

impl Toon {
    /// Checks that the numbers are in their ranges.
    pub fn validate(&self) -> Result<()> {
        if (0.0..=1.0).contains(&self.shade) && (0.0..=0.1).contains(&self.outline) {
            return Ok(());
        }
        Err(Error::InvalidArgument("the shade has to be from 0 to 1, and the outline from 0 to 0.1 metres".into()))
    }
}

pub(super) fn write(draft: &mut Draft, toon: &Toon, warnings: &mut Vec<String>) -> Result<()> {
    toon.validate()?;
    let painted = complete_primitives(&mut draft.gltf)?;
    let mut materials = json::take_list(&mut draft.gltf.json, "materials");
    // Version 0.x finds a material by its name.
    let names = Names::default().claim_all(materials.iter().map(|material| text(&material["name"])), "Material");
    let (mut properties, mut unsuited) = (Vec::new(), Vec::new());
    for (number, (material, name)) in materials.iter_mut().zip(names).enumerate() {
        let (extensions, base) = (&material["extensions"], &material["pbrMetallicRoughness"]["baseColorTexture"]);
        let is_styled = extensions.get("KHR_materials_unlit").is_some();
        let is_turned = base["extensions"]["KHR_texture_transform"]["rotation"].as_f64().is_some_and(|by| by != 0.0);
        let is_unsuited = painted.contains(&number)
            || extensions.get("KHR_materials_pbrSpecularGlossiness").is_some()
            || draft.version == VrmVersion::Zero && (is_turned || index(&base["texCoord"]).is_some_and(|set| set > 0));
        let is_wanted = toon.enabled && !is_styled;
        unsuited.extend((is_wanted && is_unsuited).then(|| name.clone()));
        let toon = Some(toon).filter(|_| is_wanted && !is_unsuited);
        if draft.version == VrmVersion::Zero {
            material["name"] = name.into();
            properties.push(old_properties(material, toon));
        } else if let Some(toon) = toon.filter(|_| extensions.get("VRMC_materials_mtoon").is_none()) {
            child(material, "extensions")["VRMC_materials_mtoon"] = mtoon(material, toon);
            draft.declare("VRMC_materials_mtoon");
        }
    }
    draft.gltf.json["materials"] = materials.into();
    json::set_list(draft.root(), "materialProperties", properties);
    if let Some(first) = unsuited.first() {
        warnings.push(format!(
            "{} of its materials, such as {first:?}, stay physically based: MToon cannot show vertex colours, \
             specular-glossiness or, in 0.x, other UVs",
            unsuited.len()
        ));
    }
    Ok(())
}

/// Gives each primitive the material and the normals that VRM's shaders need. Returns the materials of vertex colours.
fn complete_primitives(gltf: &mut Gltf) -> Result<Vec<usize>> {
    let (mut meshes, mut painted) = (json::take_list(&mut gltf.json, "meshes"), Vec::new());
    for primitive in meshes.iter_mut().flat_map(|mesh| json::items_mut(mesh, "primitives")) {
        if primitive.get("material").is_none() {
            primitive["material"] = gltf.push_once("materials", matte("Material")).into();
        }
        if let Some(colours) = primitive["attributes"].get("COLOR_0") {
            let is_white = gltf.floats(colours, gltf.accessor(colours)?.1.width)?.iter().all(|&part| part > 0.99);
            painted.extend(index(&primitive["material"]).filter(|_| !is_white));
        }
        let attributes = &primitive["attributes"];
        if let Some(positions) = attributes.get("POSITION").filter(|_| attributes.get("NORMAL").is_none()) {
            let positions = gltf.vectors(positions)?;
            let triangles = gltf.triangles(primitive, positions.len())?.unwrap_or_default();
            primitive["attributes"]["NORMAL"] = gltf.push_attribute(&welded_normals(&positions, &triangles), 3).into();
        }
    }
    gltf.json["meshes"] = meshes.into();
    Ok(painted)
}

/// Smooth across seams, where an outline would otherwise crack.
fn welded_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let (key, mut sums) = (|place: Vec3| place.to_array().map(f32::to_bits), FxHashMap::<_, DVec3>::default());
    for corners in triangles.iter().map(|triangle| triangle.map(|corner| positions[corner as usize])) {
        let normal = (corners[1] - corners[0]).as_dvec3().cross((corners[2] - corners[0]).as_dvec3());
        corners.into_iter().for_each(|corner| *sums.entry(key(corner)).or_default() += normal);
    }
    positions
        .iter()
        .map(|&at| sums.get(&key(at)).map_or(DVec3::Y, |sum| sum.normalize_or(DVec3::Y)).as_vec3())
        .collect()
}

fn base_colour(material: &Value) -> DVec4 {
    let colour = json::numbers(&material["pbrMetallicRoughness"]["baseColorFactor"]).map_or(DVec4::ONE, DVec4::from);
    colour.clamp(DVec4::ZERO, DVec4::ONE)
}

/// An outline around a card of hair or lashes would draw the card.
fn outline(material: &Value, toon: &Toon) -> Option<f64> {
    Some(toon.outline.into()).filter(|&width| width > 0.0 && ["", "OPAQUE"].contains(&text(&material["alphaMode"])))
}

fn mtoon(material: &Value, toon: &Toon) -> Value {
    // The same ramp as version 0.x's, by the formula that importers convert it with.
    let sharpness = (1.0 + SHARPNESS) / 2.0;
    let mut mtoon = json!({
        "specVersion": "1.0",
        "shadeColorFactor": (base_colour(material).truncate() * f64::from(toon.shade)).to_array(),
        "shadingShiftFactor": sharpness - 1.0,
        "shadingToonyFactor": sharpness,
        "matcapFactor": [0, 0, 0],
    });
    if let Some(texture) = material["pbrMetallicRoughness"].get("baseColorTexture") {
        mtoon["shadeMultiplyTexture"] = texture.clone();
    }
    if let Some(width) = outline(material, toon) {
        (mtoon["outlineWidthMode"], mtoon["outlineWidthFactor"]) = ("worldCoordinates".into(), width.into());
    }
    mtoon
}

/// Version 0.x stores the properties of a Unity material, whose colours are sRGB and whose V points up.
fn old_properties(material: &Value, toon: Option<&Toon>) -> Value {
    let (mode, kind, queue, keyword) = match text(&material["alphaMode"]) {
        "MASK" => (1, "TransparentCutout", 2450, Some("_ALPHATEST_ON")),
        "BLEND" => (2, "Transparent", 3000, Some("_ALPHABLEND_ON")),
        _ => (0, "Opaque", 2000, None),
    };
    let mut own = json!({
        "name": material["name"], "shader": "VRM_USE_GLTFSHADER", "renderQueue": queue, "floatProperties": {},
        "vectorProperties": {}, "textureProperties": {}, "keywordMap": {}, "tagMap": {},
    });
    let Some(toon) = toon else { return own };
    let (blends, outline, colour) = (mode == 2, outline(material, toon), base_colour(material));
    let srgb = |linear: DVec3| {
        linear.map(|part| if part <= 0.003_130_8 { 12.92 * part } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 })
    };
    (own["shader"], own["tagMap"]) = ("VRM/MToon".into(), json!({"RenderType": kind}));
    own["floatProperties"] = json!({
        "_Cutoff": material["alphaCutoff"].as_f64().unwrap_or(0.5),
        "_BumpScale": material["normalTexture"]["scale"].as_f64().unwrap_or(1.0),
        "_ReceiveShadowRate": 1, "_ShadingGradeRate": 1, "_ShadeShift": 0, "_ShadeToony": SHARPNESS,
        "_LightColorAttenuation": 0, "_IndirectLightIntensity": 0.1, "_MToonVersion": 33, "_DebugMode": 0,
        "_OutlineWidth": 100.0 * outline.unwrap_or(0.0), "_OutlineWidthMode": u8::from(outline.is_some()),
        "_OutlineColorMode": 1, "_OutlineLightingMix": 1, "_OutlineCullMode": 1,
        "_BlendMode": mode, "_CullMode": if material["doubleSided"] == true { 0 } else { 2 },
        // Unity's numbers for SrcAlpha, OneMinusSrcAlpha, One and Zero.
        "_SrcBlend": if blends { 5 } else { 1 }, "_DstBlend": if blends { 10 } else { 0 }, "_ZWrite": u8::from(!blends),
    });
    own["vectorProperties"] = json!({
        "_Color": srgb(colour.truncate()).extend(colour.w).to_array(),
        "_ShadeColor": srgb(colour.truncate() * f64::from(toon.shade)).extend(1.0).to_array(),
        "_EmissionColor": srgb(json::vector(&material["emissiveFactor"]).unwrap_or_default()).extend(1.0).to_array(),
        "_OutlineColor": [0, 0, 0, 1],
    });
    let base = &material["pbrMetallicRoughness"]["baseColorTexture"];
    let (normal, glow) = (&material["normalTexture"], &material["emissiveTexture"]);
    for (slot, texture) in [("_MainTex", base), ("_ShadeTexture", base), ("_BumpMap", normal), ("_EmissionMap", glow)] {
        let Some(number) = index(&texture["index"]) else { continue };
        let moved = &texture["extensions"]["KHR_texture_transform"];
        let [u, v] = json::numbers(&moved["offset"]).unwrap_or([0.0; 2]);
        let [width, height] = json::numbers(&moved["scale"]).unwrap_or([1.0; 2]);
        own["textureProperties"][slot] = number.into();
        own["vectorProperties"][slot] = json!([u, 1.0 - height - v, width, height]);
    }
    let normal_map = normal.is_object().then_some("_NORMALMAP");
    let outlined = outline.map(|_| ["MTOON_OUTLINE_WIDTH_WORLD", "MTOON_OUTLINE_COLOR_MIXED"]);
    for keyword in keyword.into_iter().chain(normal_map).chain(outlined.into_iter().flatten()) {
        own["keywordMap"][keyword] = true.into();
    }
    own
}
