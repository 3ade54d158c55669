// Times both sides of the section. `scripts/race-three` calls it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as section from "./section.js";

const [model, ashfx, out] = process.argv.slice(2);

function timeThree() {
  /** @param {string} path */
  const url = (path) => new URL(path, import.meta.url).href;
  const imports = {
    three: url("node_modules/three/build/three.module.js"),
    "three/addons/": url("node_modules/three/examples/jsm/"),
  };
  writeFileSync(join(out, "model.js"), `export default ${JSON.stringify(readFileSync(model, "utf8"))};`);
  writeFileSync(
    join(out, "page.html"),
    `<script type="importmap">${JSON.stringify({ imports })}</script>
    <script type="module">
      import { race } from "${url("page.js")}";
      import obj from "./model.js";
      document.title = JSON.stringify(race(obj));
    </script>`,
  );
  const profile = mkdtempSync(join(out, "profile-"));
  const flags = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--allow-file-access-from-files",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    `--user-data-dir=${profile}`,
    // Chromium does not start as root otherwise.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const page = pathToFileURL(join(out, "page.html")).href;
  const dom = execFileSync("chromium", [...flags, "--dump-dom", page], {
    encoding: "utf8",
    maxBuffer: 1 << 26,
    stdio: ["ignore", "pipe", "ignore"],
  });
  rmSync(profile, { recursive: true });
  const title = /<title>(.*)<\/title>/.exec(dom);
  if (!title) {
    throw new Error(`three.js drew nothing: open ${page} to see why`);
  }
  /** @type {ReturnType<typeof import("./page.js").race>} */
  const result = JSON.parse(title[1]);
  writeFileSync(join(out, "three.png"), Buffer.from(result.png, "base64"));
  return result;
}

/** @returns {number} The median frame, in milliseconds. */
function timeAshfx() {
  const json = JSON.stringify;
  const planes = section.planes.map(({ point, normal }) => `{ point = ${json(point)}, normal = ${json(normal)} }`);
  const objects = section.copies.map(
    ({ position, color }) => `
[[object]]
mesh = ${json(model)}
fit = 1
position = ${json(position)}
material = "unlit"
color = "${color}"
cut = { planes = [${planes.join(", ")}], cap = "${section.capColor}" }`,
  );
  const camera = `camera = { eye = ${json(section.eye)}, target = ${json(section.target)}, fov = ${section.fov} }`;
  const [scene, report] = [join(out, "section.toml"), join(out, "ashfx.json")];
  writeFileSync(scene, ['background = "#000000"', camera, ...objects].join("\n"));

  const common = [scene, "--size", `${section.size.width}x${section.size.height}`, "--msaa", "1"];
  execFileSync(ashfx, ["render", ...common, "-o", join(out, "ashfx.png")]);
  execFileSync(ashfx, ["bench", ...common, "--frames", `${section.frames}`, "--json", report]);
  return JSON.parse(readFileSync(report, "utf8")).scenes[0].frame_ms.p50;
}

const three = timeThree();
const ours = timeAshfx();
console.log(`three.js r${three.revision}: ${three.ms.toFixed(1)} ms`);
console.log(`ashfx: ${ours.toFixed(1)} ms, ${(three.ms / ours).toFixed(2)}x the speed`);
