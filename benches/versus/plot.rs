//! A bar chart of the speed-ups, as SVG.

use std::fmt::Write;

/// A case's name, its speed over the baseline's, and the target for that.
pub type Bar = (&'static str, f64, f64);

pub fn svg(device: &str, bars: &[Bar]) -> Result<String, std::fmt::Error> {
    const ROW: usize = 28;
    // The axis is logarithmic, from a half to 50.
    let x = |ratio: f64| 110.0 + 250.0 * (2.0 * ratio).log10().clamp(0.0, 2.0);
    let (bottom, device) = (44 + ROW * bars.len(), device.replace(['<', '>', '&'], " "));
    let mut svg = String::new();
    writeln!(
        svg,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="10" y="22">Speed over the baseline's on {device}. A black mark is the target.</text>"##,
        bottom + 28
    )?;
    for tick in [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0] {
        writeln!(svg, r##"<path d="M{:.0} 38V{bottom}" stroke="#ddd"/>"##, x(tick))?;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{}" text-anchor="middle">{tick}x</text>"#,
            x(tick),
            bottom + 16
        )?;
    }
    for (row, &(name, ratio, target)) in bars.iter().enumerate() {
        let (y, color) = (56 + ROW * row, if ratio >= target { "#2b8cbe" } else { "#e6833a" });
        writeln!(svg, r#"<text x="100" y="{}" text-anchor="end">{name}</text>"#, y + 4)?;
        writeln!(
            svg,
            r#"<path d="M110 {y}H{:.0}" stroke="{color}" stroke-width="18"/>"#,
            x(ratio)
        )?;
        writeln!(
            svg,
            r##"<path d="M{:.0} {}v24" stroke="#000" stroke-width="2"/>"##,
            x(target),
            y - 12
        )?;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{}">{ratio:.1}x</text>"#,
            x(ratio.max(target)) + 8.0,
            y + 4
        )?;
    }
    Ok(svg + "</svg>\n")
}
