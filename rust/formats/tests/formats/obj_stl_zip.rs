//! OBJ, STL and archives, as people save them.

use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;
use serde_json::json;
use sinew_formats::{Format, read, read_bytes};

use crate::fixtures::*;

pub const OBJ: &str = "mtllib my paint.mtl\no Body\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0.25 0.125\nusemtl Skin\n\
                       f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf -3/1 -2/1 -1/1\n";

fn soup() -> Vec<Vec3> {
    FACES.as_flattened().iter().map(|&corner| CORNERS[corner as usize]).collect()
}

pub fn text_stl() -> String {
    let vertex = |corner: &Vec3| format!("  vertex {:e} {} {}\n", corner.x, corner.y, corner.z);
    let facet = |corners: &[Vec3]| {
        format!(
            "facet normal 0 0 0\n outer loop\n{} endloop\nendfacet\n",
            corners.iter().map(vertex).collect::<String>()
        )
    };
    format!("solid Body\n{}endsolid Body\n", soup().chunks(3).map(facet).collect::<String>())
}

pub fn binary_stl() -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid, as some exporters write\n").as_bytes(), &4_u32.to_le_bytes()].concat();
    soup().chunks(3).for_each(|corners| bytes.extend([&[0; 12], bytemuck::cast_slice(corners), &[0; 2]].concat()));
    bytes
}

/// The ways in which editors and other systems save one text.
pub fn spellings(text: &str) -> [String; 6] {
    [
        text.into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace('\n', " \t\n\n"),
        text.trim_end().into(),
    ]
}

#[test]
fn an_obj_keeps_its_vertex_order_uvs_and_texture() {
    let png = picture([1, 2, 3, 255], ImageFormat::Png);
    let library = "newmtl Skin\nKd 0.5 0.5 0.5\nmap_Kd -s 2 2 1 C:\\Users\\artist\\Maps\\my skin.png\n";
    for (obj, library) in spellings(OBJ).iter().zip(spellings(library)) {
        let folder = folder(&[
            ("a.OBJ", obj.as_bytes()),
            ("My Paint.mtl", library.as_bytes()),
            ("maps/my skin.png", &png),
            ("my skin.png", b""),
        ]);
        let document = read(folder.path().join("a.OBJ")).unwrap();
        assert_eq!((&document.mesh.positions[..], &document.mesh.triangles[..]), (&CORNERS[..], &FACES[..]), "{obj:?}");
        assert_eq!((document.mesh.parts[0].name.as_str(), document.mesh.parts[0].material.as_str()), ("Body", "Skin"));
        assert_eq!((document.format, document.axes.up, &document.warnings), (Format::Obj, None, &vec![]), "{obj:?}");
        let written = Written::rigged(&document);
        let slot = &written.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
        assert_eq!(written.image(slot), png);
        assert_eq!(slot["extensions"]["KHR_texture_transform"], json!({"scale": [2.0, 2.0], "offset": [0.0, -1.0]}));
        assert_eq!(written.rows::<Vec2>(&written.primitive(0)["attributes"]["TEXCOORD_0"])[0], Vec2::new(0.25, 0.875));
    }
}

#[test]
fn a_damaged_material_file_is_a_warning() {
    let document =
        read_bytes("a.zip", zip(&[("a.obj", OBJ.as_bytes()), ("my paint.mtl", b"newmtl \nKd 1 0 0\n")])).unwrap();
    assert!(document.mesh.triangles == FACES && document.warnings[0].contains("damaged"));
}

#[test]
fn concave_polygons_and_vertex_colours_are_read() {
    let arrow = "v 0 0 0 1 0 0\nv 2 1 0 0 1 0\nv 4 0 0 0 0 1\nv 2 3 0 1 1 1\ns 1\nf 1 2 3 4\n";
    let written = Written::rigged(&read_bytes("a.obj", arrow.into()).unwrap());
    let (mesh, attributes) = (&written.document.mesh, &written.primitive(0)["attributes"]);
    let corners = mesh.triangles.iter().map(|face| face.map(|corner| mesh.positions[corner as usize]));
    assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 4.0);
    assert_eq!(written.rows::<Vec4>(&attributes["COLOR_0"])[1], Vec4::new(0.0, 1.0, 0.0, 1.0));
    assert_eq!(written.rows::<Vec3>(&attributes["NORMAL"]), [Vec3::Z; 4]);
}

#[test]
fn other_image_formats_are_converted_and_grey_maps_are_packed() {
    let library = "newmtl Skin\nmap_Kd a.tga\nmap_d b.bmp\nmap_Pr c.png\nmap_Pm b.bmp\nmap_Ke gone.png\n";
    let archive = zip(&[
        ("a.obj", OBJ.as_bytes()),
        ("my paint.mtl", library.as_bytes()),
        ("a.tga", &picture([10, 20, 30, 255], ImageFormat::Tga)),
        ("b.bmp", &picture([40, 40, 40, 255], ImageFormat::Bmp)),
        ("c.png", &picture([50, 50, 50, 255], ImageFormat::Png)),
    ]);
    let document = read_bytes("a.zip", archive).unwrap();
    assert_eq!(document.warnings, ["texture \"gone.png\" is missing, and is left out"]);
    let written = Written::rigged(&document);
    let pixel = |slot: &str| {
        let bytes = written.image(&written.json["materials"][0]["pbrMetallicRoughness"][slot]);
        image::load_from_memory_with_format(bytes, ImageFormat::Png).unwrap().into_rgba8()[(0, 0)].0
    };
    assert_eq!((pixel("baseColorTexture"), pixel("metallicRoughnessTexture")), ([10, 20, 30, 40], [255, 50, 40, 255]));
    assert_eq!(written.json["materials"][0]["alphaMode"], "MASK");
}

#[test]
fn both_kinds_of_stl_give_the_same_triangles() {
    let texts = spellings(&text_stl()).into_iter().chain([text_stl().to_uppercase()]).map(String::into_bytes);
    for bytes in texts.chain([binary_stl(), [binary_stl(), vec![0; 2]].concat()]) {
        let document = read_bytes("a.Stl", bytes).unwrap();
        assert_eq!(document.mesh.positions, soup());
        assert!(volume(&Written::rigged(&document).document, 0) > 0.0);
    }
    assert_eq!(read_bytes("two.stl", text_stl().repeat(2).into()).unwrap().mesh.parts.len(), 2);
}

#[test]
fn a_zip_gives_its_one_model() {
    let source = Source::tetrahedron();
    let (text, stl) = (source.text(Some("../data/a.bin")), binary_stl());
    let files: [(&str, &[u8]); 4] = [
        ("p\\model\\a.gltf", &text),
        ("p/data/a.bin", &source.buffer),
        ("__MACOSX/p/._b.gltf", b"x"),
        ("print/A.stl", &stl),
    ];
    for archive in [zip(&files), zip(&[("source/inner.ZIP", &zip(&files))])] {
        let document = read_bytes("a.Zip", archive).unwrap();
        assert_eq!(
            (document.format, &document.mesh.positions[..], document.warnings.len()),
            (Format::Gltf, &CORNERS[..], 1)
        );
    }
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let (source, png) = (Source::tetrahedron(), picture([0; 4], ImageFormat::Png));
    let folder = folder(&[("private.png", &png), ("private.bin", &source.buffer), ("model/a.obj", OBJ.as_bytes())]);
    let model = folder.path().join("model");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(), model.join("link")).unwrap();
    for prefix in ["../".into(), "..\\".into(), "link/".into(), format!("{}/", folder.path().display())] {
        std::fs::write(model.join("my paint.mtl"), format!("newmtl Skin\nmap_Kd {prefix}private.png\n")).unwrap();
        assert_eq!(
            read(model.join("a.obj")).unwrap().warnings,
            ["texture \"private.png\" is missing, and is left out"]
        );
        std::fs::write(model.join("a.gltf"), source.text(Some(&format!("{prefix}private.bin")))).unwrap();
        assert!(read(model.join("a.gltf")).unwrap_err().to_string().contains("outside the model's folder"));
    }
}
