//! OBJ, MTL and STL files, and what every model that loads has to survive.

use ashfx::mesh::{Ray, shapes};
use ashfx::scene::{Model, ModelOptions};
use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::engine::{Effort, Input, search};
use crate::mutate;

searches! { obj: 600, stl: 600 }

/// A temporary folder with two images for models to name.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, side) in [("a.png", 2), ("b c.png", 3)] {
            let image = image::RgbaImage::from_pixel(side, side, [200, 100, 50, 128].into());
            image.save(folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> std::path::PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).map(|()| path).unwrap()
    }

    /// Loads a model, and uses it.
    pub fn check(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let is_legacy = crc32fast::hash(bytes).is_multiple_of(4);
        let options = ModelOptions { centers: true, is_legacy, ..ModelOptions::default() };
        let model = Model::load_with(self.write(name, bytes), &options).map_err(|error| {
            let message = error.to_string();
            message.split_once(name).expect("the message names the file").1.to_owned()
        })?;
        let Model { geometry, parts, animations, .. } = model;
        assert_eq!(parts.last().unwrap().triangles.end as usize, geometry.triangles().len());
        assert!(geometry.normals().iter().all(|normal| normal.is_normalized()), "a bad normal");
        assert!(geometry.is_closed() || !geometry.is_outward());
        let center = geometry.bounds().center();
        let ray = Ray { origin: center + Vec3::new(0.1, 0.2, 9.0), direction: Vec3::NEG_Z };
        geometry.pick(Mat4::IDENTITY, ray);
        _ = geometry.slice(center, Vec3::ONE);
        for (animation, time) in
            animations.iter().flat_map(|it| [0.0, 1.3, -7.1].map(|at| (it, at)))
        {
            _ = animation.pose(&geometry, time).map(|pose| pose.pick(Mat4::IDENTITY, ray));
        }
        Ok(())
    }
}

const OBJ: &str = "\u{feff}mtllib model.mtl\r
v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 # corner\nv 0 1 0\nv 0.5 0.4 1\nv 0.5 0.2 0
#MRGB ff804020ff102030ff000000ffffffffff123456ff654321
vt 0 0\nvt 1 0.25\nvt 0.5 1 0\nvn 0 0 2\nvn 1 0 0\ng first\ns 1\nusemtl red paint
f 1/1/1 2/2/1 \\\r\n5/3/2\nf 2/1 3/2 5/3\ns off\nusemtl glass\nf -4 -3 -2\nf 4//1 1//2 5//2
usemtl missing\nf 1 4 3 2 6\nl 1 2\np 1\ncurv 0 1 1 2\n";

const MTL: &str = "newmtl red paint\nKd 1 0.5 0\nmap_Kd -s 2 3 1 -o 0.5 0 -clamp on b c.png
map_d -imfchan m a.png\nKe 0.1 0 0\nmap_Ke -s 1 2 a.png\nnorm -bm 0.5 a.png
newmtl glass\nKd 204 26 26\nd 0.5\nTr 0.2\nPm 1\nPr 0.3\nmap_Bump a.png\nmap_Kd lost.png\n";

#[derive(Clone)]
struct Obj([Vec<u8>; 2]);

impl Input for Obj {
    fn mutate(&mut self, random: &mut Rng) {
        mutate::text(&mut self.0[random.usize(..3) / 2], random);
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.join(&b"\n# model.mtl\n"[..])
    }
}

fn obj(effort: Effort) {
    let folder = Folder::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let good = vec![Obj([OBJ.into(), MTL.into()]), Obj([utf16(OBJ), MTL.into()])];
    search("model.obj", effort, good, |Obj([model, materials])| {
        folder.write("model.mtl", materials);
        folder.check("model.obj", model)
    });
}

#[derive(Clone)]
struct Stl(Vec<u8>);

impl Input for Stl {
    fn mutate(&mut self, random: &mut Rng) {
        let change = if self.0.is_ascii() { mutate::text } else { mutate::bytes };
        change(&mut self.0, random);
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.clone()
    }
}

fn stl(effort: Effort) {
    let (folder, cube) = (Folder::new(), shapes::cube());
    let mut binary = format!("{:80}", "solid COLOR=\x10\x20\x30\x7f").into_bytes();
    let mut ascii = String::from("solid cube\n");
    binary.extend(12_u32.to_le_bytes());
    for (&triangle, color) in cube.triangles().iter().zip((0_u16..).step_by(5000)) {
        let corners = cube.corners(triangle);
        binary
            .extend([&[0; 12], bytemuck::cast_slice(&corners), &color.to_le_bytes()[..]].concat());
        let vertices = corners.map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z)).concat();
        ascii += &format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n");
    }
    let good = vec![Stl(binary), Stl((ascii + "endsolid cube\n").into())];
    search("model.stl", effort, good, |Stl(bytes)| folder.check("model.stl", bytes));
}
