//! The results of `ashfx bench` as one HTML page, with no script and no outside resource.

use super::results::{Results, SceneResults, time};

const STYLE: &str = "
:root { color-scheme: light dark; --faint: #8884; --frame: #e0457b; --pass: #2a9dd6 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--faint) }
tr > :first-child { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 5rem }
svg { width: 100%; margin: .5rem 0; font-size: 13px; fill: currentColor }
line { stroke: var(--faint) }
polyline { fill: none; stroke: var(--frame); stroke-width: 1.5; stroke-linejoin: round }
";

/// A plot's width, and where its marks start and end, in SVG units.
const WIDTH: f64 = 900.0;
const LEFT: f64 = 130.0;
const SPAN: f64 = 680.0;

pub fn page(results: &Results, earlier: Option<&Results>) -> String {
    let notes: String = results.notes(earlier).iter().map(|note| escape(note) + "<br>\n").collect();
    let table = table(&results.rows(earlier));
    let mut medians = Vec::new();
    for scene in &results.scenes {
        medians.push((scene.name.as_str(), scene.frame_ms.p50, "var(--frame)"));
        let was = earlier.and_then(|earlier| earlier.median(&scene.name));
        medians.extend(was.map(|was| ("earlier", was, "var(--faint)")));
    }
    let medians = bars(&medians);
    let scenes: String = results.scenes.iter().map(section).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>ashfx frame times</title>\n<style>{STYLE}</style>\n<h1>ashfx frame times</h1>\n\
         <p>{notes}Times are in milliseconds.</p>\n{table}<h2>Median frame time</h2>\n\
         {medians}{scenes}</html>\n"
    )
}

fn section(scene: &SceneResults) -> String {
    let passes = scene.passes.iter().map(|(name, time)| (name.as_str(), time.p50, "var(--pass)"));
    format!(
        "<h2>{}</h2>\n<p>The time of each of {} frames, and the median GPU time of each pass.</p>\n{}{}",
        escape(&scene.name),
        scene.frames,
        curve(&scene.frame_times_ms),
        bars(&passes.collect::<Vec<_>>()),
    )
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
}

/// Horizontal bars, each from a label, a time and a color.
fn bars(bars: &[(&str, f64, &str)]) -> String {
    const ROW: f64 = 24.0;
    let longest = bars.iter().map(|bar| bar.1).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |(row, &(label, value, color)): (usize, &(&str, f64, &str))| {
        format!(
            "<g transform=\"translate({LEFT} {})\"><text x=\"-8\" y=\"14\" text-anchor=\"end\">{}</text>\
             <rect width=\"{length:.1}\" height=\"18\" rx=\"2\" style=\"fill: {color}\"/>\
             <text x=\"{length:.1}\" dx=\"8\" y=\"14\">{} ms</text></g>\n",
            row as f64 * ROW,
            escape(&tail(label)),
            time(value),
            length = value / longest * SPAN,
        )
    };
    svg(bars.len() as f64 * ROW, &bars.iter().enumerate().map(bar).collect::<String>())
}

/// Times in order, over an axis from zero.
fn curve(times: &[f64]) -> String {
    const HEIGHT: f64 = 150.0;
    let top = round_up(times.iter().copied().fold(1e-3, f64::max));
    let y = |value: f64| 10.0 + HEIGHT * (1.0 - value / top);
    let rule = |value: f64| {
        format!(
            "<g transform=\"translate({LEFT} {:.1})\"><line x2=\"{SPAN}\"/>\
             <text x=\"-8\" y=\"4\" text-anchor=\"end\">{} ms</text></g>\n",
            y(value),
            value as f32,
        )
    };
    let step = SPAN / (times.len().max(2) - 1) as f64;
    let point =
        |(i, &value): (usize, &f64)| format!("{:.1},{:.1} ", LEFT + i as f64 * step, y(value));
    let points: String = times.iter().enumerate().map(point).collect();
    let rules = [0.0, top / 2.0, top].map(rule).concat();
    svg(HEIGHT + 20.0, &format!("{rules}<polyline points=\"{points}\"/>\n"))
}

/// The next round number, for the end of an axis.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    let steps = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0].map(|step| step * power);
    steps.into_iter().find(|&step| step >= value).unwrap_or(10.0 * power)
}

/// As much of a label as fits beside a plot. The end of a path says the most.
fn tail(label: &str) -> String {
    match label.chars().count().saturating_sub(16) {
        0 => label.into(),
        spare => ['…'].into_iter().chain(label.chars().skip(spare + 1)).collect(),
    }
}

fn svg(height: f64, marks: &str) -> String {
    format!("<svg viewBox=\"0 0 {WIDTH} {height}\" role=\"img\">\n{marks}</svg>\n")
}

/// Text for use between tags.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
