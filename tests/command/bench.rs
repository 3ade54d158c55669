//! The outputs of `ashfx bench`. No test looks at how long anything took.

use crate::run::{Folder, success};

#[test]
fn results_go_to_a_table_and_to_json() {
    let folder = Folder::new();
    let table = folder.succeed("bench cut all --size 64x36 --frames 5 --validate --json out.json");
    let results = folder.json("out.json");
    assert!(table.contains(results["device"].as_str().unwrap()) && table.contains("p99"));
    assert_eq!(table.contains("software device"), results["software"] == true);
    for (index, name) in ["cut", "all"].into_iter().enumerate() {
        let scene = &results["scenes"][index];
        assert!(scene["name"] == name && scene["frames"] == 5);
        let number = |path: &str| scene.pointer(path).and_then(|value| value.as_f64()).unwrap();
        let frame = ["/frame_ms/p50", "/frame_ms/p95", "/frame_ms/p99"].map(number);
        assert!(frame.is_sorted() && number("/cpu_ms/p50") <= frame[0]);
        assert!(number("/passes/shadows/p50") <= number("/gpu_ms/p50"));
        assert!(number("/memory_bytes") >= 64.0 * 36.0 * 4.0);
    }
}

#[test]
fn the_page_is_self_contained_and_keeps_names_as_text() {
    let folder = Folder::new();
    let name = "a&b.toml";
    folder.write(name, "");
    let earlier = serde_json::json!({
        "device": "<script>old</script>",
        "scenes": [{ "name": name, "frame_ms": { "p50": 1e9 } }],
    });
    folder.write("old.json", earlier.to_string());
    let table = success(
        folder.command("bench --size 8x8 --frames 3 --compare old.json --html out.html").arg(name),
    );
    assert!(table.contains("-100.0%") && table.contains("The earlier run differs"), "{table}");

    let page = folder.text("out.html");
    assert!(
        page.contains("<polyline")
            && page.contains("a&amp;b.toml")
            && page.contains("&lt;script&gt;old")
    );
    assert!(["<script", "a&b", "src=", "href=", "url("].iter().all(|text| !page.contains(text)));
}
