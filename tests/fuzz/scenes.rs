//! Scene files: as text, and as values that are then played and drawn.

use std::rc::Rc;

use ashfx::gpu::DepthOrder;
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::mask::Mode;
use ashfx::scene::{Scene, Stage};
use ashfx::surface::Surfaces;
use fastrand::Rng;
use glam::{Vec2, Vec4};
use serde_json::Value;

use crate::built_in::BUILT_IN;
use crate::common::with_host;
use crate::engine::{Effort, Input, search};
use crate::mutate;

searches! { text: 600, played: 25 }

/// Scenes that are quick to make and play.
const SMALL: [&str; 2] = [include_str!("../command/extremes.toml"), include_str!("level.toml")];

#[derive(Clone)]
struct Text(Vec<u8>);

impl Input for Text {
    fn mutate(&mut self, random: &mut Rng) {
        mutate::text(&mut self.0, random);
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.clone()
    }
}

fn parse(bytes: &[u8]) -> Result<Scene, String> {
    let scene = Scene::parse(&String::from_utf8_lossy(bytes)).map_err(|error| error.to_string())?;
    assert!(Scene::parse(&scene.to_toml().unwrap()).unwrap() == scene, "it reads back changed");
    Ok(scene)
}

fn text(effort: Effort) {
    let good = BUILT_IN.iter().chain(&SMALL).map(|&text| Text(text.into())).collect();
    search("text.toml", effort, good, |Text(bytes)| parse(bytes).map(drop));
}

/// A scene's values, and the tree from which mutations copy values.
#[derive(Clone)]
struct Tree(Value, Rc<Value>);

impl Input for Tree {
    fn mutate(&mut self, random: &mut Rng) {
        mutate::tree(&mut self.0, &self.1, random);
    }

    fn bytes(&self) -> Vec<u8> {
        toml::to_string(&self.0).unwrap_or_else(|_| "TOML has no such value".into()).into()
    }
}

fn played(effort: Effort) {
    let trees = SMALL.map(|text| toml::from_str::<Value>(text).unwrap());
    let donor = Rc::new(Value::from(trees.to_vec()));
    let good = trees.map(|tree| Tree(tree, donor.clone())).into();
    with_host(|host| {
        let desc = ScreenDesc { size: [16, 16], samples: 1, depth: DepthOrder::Reversed };
        let screen = Screen::new(host.gpu(), &desc)?;
        // SAFETY: the target is the screen's.
        let surfaces = unsafe { Surfaces::new(host.gpu(), screen.target(), Mode::default()) }?;
        search("played.toml", effort, good, |tree| {
            play(host, &screen, &surfaces, parse(&tree.bytes())?).map_err(|error| error.to_string())
        });
        Ok(())
    });
}

fn play(host: &mut Host, screen: &Screen, surfaces: &Surfaces, scene: Scene) -> ashfx::Result<()> {
    let mut stage = Stage::new(host.gpu(), scene)?;
    // A scene may hold any amount of work. A few frames of it are enough.
    for time in [0.7, 2.0, 2.0] {
        stage.advance(time)?;
        let view = stage.view(screen.extent())?;
        stage.pick(view.ray(Vec2::splat(8.0))?)?;
        // SAFETY: the host records `cmd`, and submits it.
        host.submit(|frame, cmd| unsafe {
            frame.prepare(cmd, &mut [&mut stage])?;
            let (_pass, objects) = (screen.begin(cmd, Vec4::W), Vec::from_iter(stage.objects()));
            surfaces.draw(frame, cmd, &view, &stage.lights(), stage.panels(), &objects)
        })?;
        host.wait()?;
    }
    Ok(())
}
