// Runs in the browser: draws the section with three.js's stencil caps, and times its frames.

import * as THREE from "three";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import * as section from "./section.js";

/** @param {string} obj */
function fittedGeometry(obj) {
  const meshes = new OBJLoader().parse(obj).children.filter((child) => child instanceof THREE.Mesh);
  const merged = mergeGeometries(meshes.map((mesh) => mesh.geometry));
  // Unlit shapes need only positions, and shared vertices are shaded once.
  const geometry = mergeVertices(merged.deleteAttribute("normal").deleteAttribute("uv"), 1e-7).center();
  const sides = geometry.boundingBox?.getSize(new THREE.Vector3()).toArray() ?? [1];
  const scale = 1 / Math.max(...sides);
  return geometry.scale(scale, scale, scale);
}

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.WebGLRenderer} renderer
 */
function cappedScene(geometry, renderer) {
  const scene = new THREE.Scene();
  const planes = section.planes.map(({ point, normal }) =>
    new THREE.Plane().setFromNormalAndCoplanarPoint(new THREE.Vector3(...normal), new THREE.Vector3(...point)),
  );
  /**
   * @param {(color: string) => THREE.Material} material
   * @param {number} order
   */
  const addCopies = (material, order) => {
    for (const { position, color } of section.copies) {
      const mesh = new THREE.Mesh(geometry, material(color));
      mesh.position.set(...position);
      mesh.renderOrder = order;
      scene.add(mesh);
    }
  };

  planes.forEach((plane, index) => {
    const counts = [
      { side: THREE.BackSide, stencilZPass: THREE.IncrementWrapStencilOp },
      { side: THREE.FrontSide, stencilZPass: THREE.DecrementWrapStencilOp },
    ];
    for (const count of counts) {
      const stencilOnly = { colorWrite: false, depthWrite: false, depthTest: false, stencilWrite: true };
      const material = new THREE.MeshBasicMaterial({ ...count, ...stencilOnly, clippingPlanes: [plane] });
      addCopies(() => material, 2 * index);
    }
    const material = new THREE.MeshBasicMaterial({
      color: section.capColor,
      clippingPlanes: planes.filter((other) => other !== plane),
      stencilWrite: true,
      stencilFunc: THREE.NotEqualStencilFunc,
    });
    const cap = new THREE.Mesh(new THREE.PlaneGeometry(5, 5), material);
    plane.coplanarPoint(cap.position);
    cap.lookAt(cap.position.clone().sub(plane.normal));
    cap.renderOrder = 2 * index + 1;
    cap.onAfterRender = () => renderer.clearStencil();
    scene.add(cap);
  });
  addCopies((color) => new THREE.MeshBasicMaterial({ color, clippingPlanes: planes }), 2 * planes.length);
  return scene;
}

/** @param {string} obj The text of the model. */
export function race(obj) {
  const renderer = new THREE.WebGLRenderer({ stencil: true, preserveDrawingBuffer: true });
  renderer.setSize(section.size.width, section.size.height);
  renderer.localClippingEnabled = true;
  const camera = new THREE.PerspectiveCamera(section.fov, section.size.width / section.size.height, 0.1, 100);
  camera.position.set(...section.eye);
  camera.lookAt(...section.target);
  const scene = cappedScene(fittedGeometry(obj), renderer);

  const gl = renderer.getContext();
  const frame = () => {
    const start = performance.now();
    renderer.render(scene, camera);
    // Reading a pixel waits for the frame.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return performance.now() - start;
  };
  const times = Array.from({ length: 3 + section.frames }, frame).slice(3);
  return {
    revision: THREE.REVISION,
    ms: times.toSorted((a, b) => a - b)[section.frames >> 1],
    png: renderer.domElement.toDataURL().split(",")[1],
  };
}
