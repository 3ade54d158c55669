//! Text as other systems and editors save it.

use ashfx::scene::{Model, Scene};

use crate::folder::Folder;
use crate::{obj, stl};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

const SAVES: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{text}").into(),
    |text| utf16(text, u16::to_le_bytes),
    |text| utf16(text, u16::to_be_bytes),
    |text| text.replace('\n', "\r").into(),
];

#[test]
fn a_model_is_the_same_with_any_line_end_or_byte_order_mark() {
    for (name, text) in [("model.obj", obj::TEXTURED), ("model.stl", stl::ASCII)] {
        let clean = text.trim_start_matches('\u{feff}').replace('\r', "");
        let load = |save: fn(&str) -> Vec<u8>| {
            let folder = Folder::new();
            folder.write("my materials.mtl", save("# paint\nnewmtl red paint\nKd 1 0 0\n"));
            let Model { geometry, parts, .. } = folder.load(name, save(&clean));
            (geometry.to_desc(), parts.into_iter().map(|part| part.base_color).collect::<Vec<_>>())
        };
        let expected = load(|text| text.into());
        assert!(SAVES.into_iter().all(|save| load(save) == expected), "{name}");
    }
}

#[test]
fn a_scene_is_the_same_with_any_byte_order_mark_and_garbled_names_are_refused() {
    let (folder, text) = (Folder::new(), "# café\n[[object]]\nmesh = 'cube'\nname = 'dé'\n");
    let load = |bytes: Vec<u8>| Scene::load(folder.write("scene.toml", bytes));
    // TOML has no lines that end in a bare CR.
    assert!(SAVES[..4].iter().all(|save| load(save(text)) == Scene::parse(text)));

    let latin1 = |text: &str| text.chars().map(|character| character as u8).collect();
    assert!(load(latin1(&text.replace("dé", "die"))).is_ok());
    assert!(
        load(latin1(text)).unwrap_err().to_string().contains("line 4: `name`: the text is not")
    );
}
