//! A stage as an engine or an editor uses it.

use ashfx::Result;
use ashfx::host::Host;
use ashfx::ink::Splat;
use ashfx::mask::Subject;
use ashfx::mesh::Ray;
use ashfx::scene::schema::{Color, Object};
use ashfx::scene::{Scene, Stage};
use ashfx::scratch::Brush;
use glam::{Mat4, Vec3};

use crate::common::{assert_near, with_host};
use crate::run::Folder;

const PAINTED: &str = "
    [[object]]
    name = 'wall'
    mesh = 'quad'
    ink = { resolution = 128, splats = [{ at = [0, 0, 0], inner = 0.1, outer = 0.2 }] }

    [[object]]
    name = 'card'
    mesh = 'quad'
    position = [2, 0, 0]
    [object.scratch]
    resolution = 128
    wipes = 4
    strokes = [{ points = [[2, 0, 0]], radius = 0.2 }, { points = [[2, 0, 0]], radius = 0.3, time = 2 }]

    [[spray]]
    from = [0, 0, 2]
    target = [0, 0, 0]
    inner = 0.02
    outer = 0.05
    team = 1
    shots = 5
    rate = 10";

/// Advances the stage, and returns the wall's coverage and the card's progress.
fn scores(host: &mut Host, stage: &mut Stage, time: f64) -> Result<([f32; 4], f32)> {
    assert!(stage.advance(time)?);
    // SAFETY: the host records `cmd`, outside any pass, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
    host.wait()?;
    let ink = stage.objects().find_map(|object| object.ink).unwrap();
    Ok((ink.coverage(), stage.objects().find_map(|object| object.scratch).unwrap().progress()))
}

/// A stage at one second, with a splat and a stroke that its scene does not have.
fn painted_by_hand(host: &mut Host) -> Result<Stage> {
    let mut stage = Stage::new(host.gpu(), Scene::parse(PAINTED)?)?;
    scores(host, &mut stage, 1.0)?;
    stage.splat(&Splat { team: 2, ..Splat::default() })?;
    let scratch = stage.stage_objects_mut()[1].scratch_mut().unwrap();
    scratch.rub(Mat4::IDENTITY, Vec3::new(0.3, 0.3, 0.0), &Brush::default())?;
    scratch.release(0);
    Ok(stage)
}

#[test]
fn the_frame_rate_does_not_change_the_paint() {
    with_host(|host| {
        let [mut once, mut often] =
            [(); 2].map(|()| Stage::new(host.gpu(), Scene::parse(PAINTED).unwrap()).unwrap());
        (0..90)
            .try_for_each(|frame| scores(host, &mut often, f64::from(frame) / 30.0).map(drop))?;
        assert_eq!(scores(host, &mut once, 3.0)?, scores(host, &mut often, 3.0)?);
        Ok(())
    });
}

#[test]
fn an_edit_keeps_the_paint_and_a_failed_edit_keeps_everything() {
    with_host(|host| {
        let (mut stage, mut unedited) = (painted_by_hand(host)?, painted_by_hand(host)?);
        let mut scene = stage.scene().clone();
        scene.object.swap(0, 1);
        scene.object[1].color = Some(Color([1, 2, 3]));
        scene.object[1].ink.as_mut().unwrap().roughness = 0.9;
        stage.edit(scene.clone())?;

        let mut bad = scene.clone();
        bad.object[1].ink.as_mut().unwrap().threshold = 0.9;
        bad.object.push(Object { fit: Some(0.0), ..Object::default() });
        assert!(stage.edit(bad).is_err());
        assert_eq!(stage.scene(), &scene);
        for time in [1.0, 3.0] {
            assert_eq!(scores(host, &mut stage, time)?, scores(host, &mut unedited, time)?);
        }

        // A new resolution starts the ink afresh, with all that the scene has thrown so far.
        scene.object[1].ink.as_mut().unwrap().resolution = Some(256);
        stage.edit(scene.clone())?;
        let mut fresh = Stage::new(host.gpu(), scene)?;
        assert_eq!(scores(host, &mut stage, 3.0)?.0, scores(host, &mut fresh, 3.0)?.0);
        Ok(())
    });
}

#[test]
fn a_saved_scene_opens_with_its_paint_and_plays_on() {
    with_host(|host| {
        let folder = Folder::new();
        let mut stage = painted_by_hand(host)?;
        let saving = stage.save(folder.path("saved.toml"))?;
        assert!(!saving.finish()?);
        let before = scores(host, &mut stage, 1.0)?;
        assert!(saving.finish()? && before.0[2] > 0.0);
        assert!(folder.text("saved.toml").contains("saved = \"saved.1.ink\""));

        let mut opened = Stage::new(host.gpu(), Scene::load(folder.path("saved.toml"))?)?;
        assert_eq!(opened.time(), 1.0);
        assert_eq!(scores(host, &mut opened, 1.0)?, before);
        assert_eq!(scores(host, &mut opened, 3.0)?, scores(host, &mut stage, 3.0)?);
        Ok(())
    });
}

#[test]
fn five_hundred_objects_share_a_mesh_and_each_has_its_own_paint() {
    with_host(|host| {
        let object = |i| {
            format!(
                "[[object]]\nmesh = 'cube'\nposition = [{i}, 0, 0]\nscale = 0.5\nink.resolution = 64\n"
            )
        };
        let mut stage =
            Stage::new(host.gpu(), Scene::parse(&(0..500).map(object).collect::<String>())?)?;
        stage.splat(&Splat {
            center: Vec3::X * 7.0,
            inner: 0.5,
            outer: 0.6,
            ..Splat::default()
        })?;
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [&mut stage]) })?;
        host.wait()?;
        let first = stage.stage_objects()[0].object();
        for (index, object) in stage.objects().enumerate() {
            assert_eq!(object.mesh.geometry(), first.mesh.geometry());
            assert_eq!(object.ink.unwrap().coverage()[0], if index == 7 { 1.0 } else { 0.0 });
        }
        Ok(())
    });
}

#[test]
fn picking_sees_the_cut_where_it_is_now() {
    with_host(|host| {
        let cube = "[[object]]\nmesh = 'cube'\ncut = { axis = 'z', invert = true, cap = '#ffffff', sway = [0, 0, 0.25] }";
        let mut stage = Stage::new(host.gpu(), Scene::parse(cube)?)?;
        stage.advance(1.0)?;
        let picked = stage.pick(Ray { origin: Vec3::Z * 3.0, direction: -Vec3::Z })?.unwrap();
        assert_eq!(picked.subject, Subject::Cap(0));
        assert_near(picked.point.z, 0.25, 1e-4);
        Ok(())
    });
}
