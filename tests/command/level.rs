//! The level that a scene's objects form.

use std::f32::consts::PI;

use ashfx::Result;
use ashfx::glam::Vec3;
use ashfx::host::Host;
use ashfx::ink::{Score, Splat};
use ashfx::scene::{Scene, Stage};

use crate::common::{assert_near, with_host};

/// Two floor tiles that meet at x = 0, and a wall with no ink that stands on the first.
const FLOOR: &str = "
    [[object]]
    name = 'large'
    mesh = 'cube'
    scale = [4, 0.5, 4]
    position = [-2, -0.25, 0]
    ink = {}

    [[object]]
    name = 'small'
    mesh = 'cube'
    scale = [2, 0.5, 2]
    position = [1, -0.25, 0]
    ink = {}

    [[object]]
    mesh = 'cube'
    scale = [0.25, 2, 4]
    position = [-2, 1, 0]

    [ink]
    density = 40
    noise = 0
    score = 'floors'
";

fn play(host: &mut Host, stage: &mut Stage, time: f64) -> Result<Score> {
    loop {
        let is_caught_up = stage.advance(time)?;
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [stage]) })?;
        host.wait()?;
        if is_caught_up {
            return Ok(stage.level().map(|level| level.score()).unwrap_or_default());
        }
    }
}

fn open(host: &Host, text: &str) -> Result<Stage> {
    Stage::new(host.gpu(), Scene::parse(text)?)
}

#[test]
fn a_levels_splats_cross_joints_and_stop_at_any_object() {
    let splats = "splats = [
        { at = [0, 0, 0], inner = 0.4, outer = 0.6, direction = [0, -1, 0] },
        { at = [-1.7, 0, 1], inner = 0.7, outer = 0.9, direction = [0, -1, 0], team = 1, time = 1 },
        { at = [-1.7, 0, 1], inner = 0.7, outer = 0.9, direction = [0, -1, 0], team = 2, time = 2, blocked = false }]";
    with_host(|host| {
        let mut stage = open(host, &format!("{FLOOR}{splats}"))?;
        let score = play(host, &mut stage, 0.0)?;
        assert_near(score.surface as f32, 16.0 + 4.0 - 1.0, 0.01);
        assert_near(score.area[0] as f32, PI * 0.25, 0.02);
        assert_near(stage.ink_score(1).unwrap().area[0] as f32, PI * 0.125, 0.02);
        for (time, team) in [(1.0, None), (2.0, Some(2))] {
            play(host, &mut stage, time)?;
            assert_eq!(stage.level().unwrap().team_at(Vec3::new(-2.25, 0.0, 1.0), 0.1), team);
        }
        Ok(())
    });
}

#[test]
fn a_level_keeps_its_ink_through_an_edit_and_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("duel.toml");
    with_host(|host| {
        let mut stage = open(host, FLOOR)?;
        play(host, &mut stage, 0.0)?;
        stage.splat(&Splat { inner: 0.4, outer: 0.6, ..Splat::default() })?;
        let painted = play(host, &mut stage, 0.0)?;
        assert_near(painted.area[0] as f32, PI * 0.25, 0.02);

        let mut scene = stage.scene().clone();
        (scene.ink.roughness, scene.object[2].position[2]) = (0.9, 9.0);
        assert!(stage.keeps_level(&scene));
        stage.edit(scene)?;
        let edited = play(host, &mut stage, 0.0)?;
        assert!(edited.area == painted.area && edited.surface > painted.surface + 0.9);

        let saving = stage.save(&path)?;
        play(host, &mut stage, 0.0)?;
        assert!(saving.finish()? && path.with_extension("ink").exists());
        let mut scene = Scene::load(&path)?;
        scene.object.reverse();
        let mut stage = Stage::new(host.gpu(), scene.clone())?;
        assert_eq!(play(host, &mut stage, 0.0)?, edited);
        assert!(stage.warnings().is_empty());

        scene.object.pop();
        let mut stage = Stage::new(host.gpu(), scene)?;
        assert_near(play(host, &mut stage, 0.0)?.area[0] as f32, PI * 0.125, 0.02);
        assert!(stage.warnings().first().unwrap().contains("no longer in it"));
        Ok(())
    });
}

#[test]
fn a_spray_does_not_pass_through_its_wall() {
    let wall = "[[object]]\nmesh = 'cube'\nscale = [4, 3, 0.1]\nink = {}\n\
                [[spray]]\nfrom = [0, 0, 5]\ntarget = [0, 0, 0]\ninner = 0.5\nouter = 0.8\nshots = 9\nspread = 1";
    with_host(|host| {
        let mut stage = open(host, wall)?;
        play(host, &mut stage, 0.0)?;
        let teams = [0.05, -0.05].map(|z| stage.level().unwrap().team_at(Vec3::Z * z, 0.04));
        assert_eq!(teams, [Some(0), None]);
        Ok(())
    });
}

#[test]
fn a_small_splat_raises_the_default_until_it_scores_true_or_else_is_warned_of() {
    let floor = |side: u32, keys: &str| {
        format!(
            "[[object]]\nmesh = 'quad'\nscale = {side}\nink = {{ {keys} splats = [{{ at = [0, 0, 0], inner = 0.6, outer = 0.7 }}] }}"
        )
    };
    with_host(|host| {
        let mut stage = open(host, &floor(80, "noise = 0,"))?;
        play(host, &mut stage, 0.0)?;
        assert!(stage.object(0).unwrap().ink.unwrap().image().unwrap().desc().extent.width > 2048);
        assert_near(stage.ink_score(0).unwrap().area[0] as f32, PI * 0.65 * 0.65, 0.02);
        assert!(stage.warnings().is_empty());
        let warning =
            |text: &str| Ok::<_, ashfx::Error>(open(host, text)?.warnings().pop_first().unwrap());
        assert!(warning(&floor(270, "resolution = 64,"))?.contains("it needs a `resolution` of 1"));
        assert!(
            warning(&format!("ink.density = 0.1\n{}", floor(270, "")))?
                .contains("it needs a `density` of 5")
        );
        Ok(())
    });
}

#[test]
fn ink_that_has_faded_away_need_not_be_painted_to_give_the_same_score() {
    let scene = format!(
        "{FLOOR}fade = 0.5\n[[spray]]\nfrom = [0, 5, 0]\ntarget = [0, 0, 0]\ninner = 0.2\nouter = 0.4\nrate = 8"
    );
    with_host(|host| {
        let (mut stepped, mut jumped) = (open(host, &scene)?, open(host, &scene)?);
        (0..10).try_for_each(|second| play(host, &mut stepped, second.into()).map(drop))?;
        let area = play(host, &mut stepped, 10.0)?.area[0] as f32;
        assert!(area > 0.5);
        assert_near(play(host, &mut jumped, 10.0)?.area[0] as f32, area, 0.005);
        Ok(())
    });
}

#[test]
fn the_ink_of_an_arena_takes_under_48_mib_at_20_texels_a_unit() {
    let mut random = fastrand::Rng::with_seed(1);
    let block = |scale: [f32; 3], at: [f32; 3]| {
        format!("[[object]]\nmesh = 'cube'\nscale = {scale:?}\nposition = {at:?}\nink = {{}}\n")
    };
    let floors = (0..9)
        .map(|i| block([10.0, 0.5, 10.0], [(i % 3) as f32 * 10.0, 0.0, (i / 3) as f32 * 10.0]));
    let walls = (0..4).map(|i| {
        block(if i < 2 { [30.0, 3.0, 0.5] } else { [0.5, 3.0, 30.0] }, [i as f32, 9.0, 0.0])
    });
    let crates =
        (0..37).map(|i| block([(); 3].map(|()| 0.8 + 1.4 * random.f32()), [i as f32, 1.0, 3.0]));
    let text: String = floors.chain(walls).chain(crates).collect();
    with_host(|host| {
        let mut stage = open(host, &text)?;
        play(host, &mut stage, 0.0)?;
        assert!(
            host.gpu().allocated_bytes() < 48 << 20,
            "{} bytes, in {:?}",
            host.gpu().allocated_bytes(),
            stage.level().unwrap().image().desc().extent
        );
        // A floor's top is 10 units across, and so 200 texels or more.
        let (level, floor) = (stage.level().unwrap(), stage.object(0).unwrap().member.unwrap());
        let params: [f32; 28] = bytemuck::cast(floor.params());
        let texels = params[18] * level.image().desc().extent.width as f32;
        let longest =
            |&[a, b, _]: &[u32; 3]| floor.uvs()[a as usize].distance(floor.uvs()[b as usize]);
        assert!(
            floor.geometry().triangles().iter().map(longest).any(|side| side * texels >= 200.0)
        );
        Ok(())
    });
}

#[test]
fn small_splats_on_a_long_road_have_their_true_area_in_a_level() {
    let splats = [-71.3, -27.9, 0.0, 16.2, 63.7];
    let splats = splats.map(|x| format!("{{ at = [{x}, 0, 0], inner = 0.27, outer = 0.33 }}"));
    let road = "[[object]]\nmesh = 'quad'\nscale = [500, 2, 1]\nink = {}";
    let text = format!("{road}\n[ink]\nnoise = 0\nsplats = [{}]", splats.join(", "));
    with_host(|host| {
        let mut stage = open(host, &text)?;
        assert_near(play(host, &mut stage, 0.0)?.area[0] as f32, 5.0 * PI * 0.09, 0.02);
        Ok(())
    });
}

#[test]
fn a_shot_meets_objects_where_they_have_moved_to() {
    // After one second the target has swayed into the line of fire. The blade has turned to stand beside that
    // line, where only the splat meets it, and covers the target from x = 0.2 on.
    let text = "
        [ink]
        density = 40
        noise = 0
        [[object]]
        mesh = 'quad'
        scale = 2
        position = [-20, 0, 0]
        sway = [20, 0, 0]
        period = 4
        ink = {}
        [[object]]
        mesh = 'cube'
        scale = [0.1, 10, 2]
        position = [0.25, 4, 0]
        rotation = [0, 0, -90]
        spin = [0, 0, 90]
        [[spray]]
        from = [0, 0, 9]
        target = [0, 0, 0]
        spread = 0
        inner = 0.8
        outer = 0.8
        variety = 0
        rate = 1";
    with_host(|host| {
        let score = play(host, &mut open(host, text)?, 1.5)?;
        // A disc of radius 0.8, less the segment past x = 0.2.
        let segment = 0.64 * 0.25_f64.acos() - 0.2 * 0.6_f64.sqrt();
        let expected = 0.64 * f64::from(PI) - segment;
        assert!((score.area[0] / expected - 1.0).abs() < 0.05, "{score:?}");
        Ok(())
    });
}

#[test]
fn shots_find_their_objects_among_many_that_move() {
    let object = |i: u32| {
        let at = [2 * (i % 8), 2 * (i / 8), 0];
        format!("[[object]]\nmesh = 'quad'\nposition = {at:?}\nspin = [0, 0, 40]\nink = {{}}\n")
    };
    let spray = |target: &str, when: &str| {
        format!(
            "[[spray]]\nfrom = [7, 7, 20]\ntarget = {target}\nspread = 0.1\ninner = 0.9\nouter = 0.9\nvariety = 0\n{when}\n"
        )
    };
    let text = (0..64).map(object).collect::<String>()
        + &spray("[2, 4, 0]", "shots = 40")
        + &spray("[6, 0, 0]", "shots = 0\nrate = 40")
        + "[ink]\ndensity = 8";
    with_host(|host| {
        let mut stage = open(host, &text)?;
        play(host, &mut stage, 1.0)?;
        let coverage = |object| stage.ink_score(object).unwrap().coverage()[0];
        assert!((0..64).all(|object| coverage(object) == f32::from([3, 17].contains(&object))));
        Ok(())
    });
}
